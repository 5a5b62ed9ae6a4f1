#include "resolve/marker_symbol.h"

#include <string.h>

#include "image/data_symbols.h"
#include "image/die.h"

/* In a symbol table, the statics of each object file follow an entry with its source's name. The
 * entry's index stands for the file here, and 0 for none. */
static size_t file_from(const struct symbol_table *table, size_t index, size_t file_before)
{
    if (ELF64_ST_TYPE(table->entries[index].st_info) != STT_FILE)
        return file_before;
    const char *name = symbol_table_name(table, index);
    return name && *name ? index : 0;
}

/* A linker makes hidden globals local, and they are then in no file or keep their visibility. */
static size_t owner_of(const Elf64_Sym *entry, size_t file)
{
    bool is_static = ELF64_ST_BIND(entry->st_info) == STB_LOCAL &&
                     ELF64_ST_VISIBILITY(entry->st_other) == STV_DEFAULT;
    return is_static ? file : 0;
}

static size_t find_own_file(const struct symbol_table *table, const struct instance *instance)
{
    Dwarf_Die function = instance->function;
    Dwarf_Die unit = function.addr ? die_unit(&function) : function;
    const char *source = unit.addr ? dwarf_diename(&unit) : NULL;
    size_t named = 0;
    size_t named_count = 0;
    for (size_t i = 1, file = 0; i < table->count; i++) {
        const Elf64_Sym *entry = &table->entries[i];
        file = file_from(table, i, file);
        if (ELF64_ST_TYPE(entry->st_info) == STT_FUNC && owner_of(entry, file) &&
            instance->entry.address - entry->st_value < entry->st_size)
            return file;
        if (file == i && source &&
            strcmp(basename(symbol_table_name(table, i)), basename(source)) == 0) {
            named = i;
            named_count++;
        }
    }
    return named_count == 1 ? named : 0;
}

static const Elf64_Sym *choose(const struct symbol_table *table, const struct instance *instance,
                               const char *name)
{
    size_t own_file = find_own_file(table, instance);
    const Elf64_Sym *global = NULL;
    size_t global_count = 0;
    for (size_t i = 1, file = 0; own_file && i < table->count; i++) {
        const Elf64_Sym *entry = &table->entries[i];
        file = file_from(table, i, file);
        if (!symbol_name_is(symbol_table_defined(table, i), name))
            continue;
        if (owner_of(entry, file) == own_file)
            return entry;
        if (!owner_of(entry, file)) {
            global = entry;
            global_count++;
        }
    }
    return global_count == 1 ? global : NULL;
}

static enum value_status find(const void *context, const char *name, uint64_t *address)
{
    const struct marker_symbol_context *where = context;
    const struct image *image = where->image;
    struct data_symbol symbol;
    size_t matches;
    if (!image_data_symbol(image, name, &symbol, &matches))
        return STATUS_UNKNOWN_SYMBOL;
    if (matches > 1) {
        const Elf64_Sym *entry =
            choose(&image->symbol_tables[image->symbol_table_count - 1], where->instance, name);
        if (!entry)
            return STATUS_UNKNOWN_SYMBOL;
        symbol.address = entry->st_value;
        symbol.is_tls = ELF64_ST_TYPE(entry->st_info) == STT_TLS;
    }
    *address = symbol.address;
    if (symbol.is_tls)
        return STATUS_THREAD_LOCAL;
    return image_loads(image, symbol.address) ? STATUS_OK : STATUS_UNSUPPORTED_LOCATION;
}

struct marker_symbols marker_symbols_at(const struct marker_symbol_context *context)
{
    return (struct marker_symbols){find, context};
}
