#include "image/symbols.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
struct table {
    Elf *elf;
    Elf_Data *data;
    size_t names;
    size_t count;
};

static bool open_table(Elf *elf, unsigned section_type, struct table *table)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != section_type)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data)
            return false;
        *table = (struct table){elf, data, header.sh_link, data->d_size / sizeof(Elf64_Sym)};
        return true;
    }
    return false;
}

/* NULL for a symbol that this file only refers to. */
static const char *read_defined(const struct table *table, size_t index, GElf_Sym *symbol)
{
    if (!gelf_getsym(table->data, (int)index, symbol) || symbol->st_shndx == SHN_UNDEF)
        return NULL;
    return elf_strptr(table->elf, table->names, symbol->st_name);
}

static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : strcmp(a->name, b->name);
}

bool symbols_load(struct symbols *symbols, struct arena *arena, Elf *elf, unsigned section_type)
{
    struct table table;
    if (!open_table(elf, section_type, &table))
        return false;
    *symbols = (struct symbols){arena_alloc(arena, table.count * sizeof(struct symbol)), 0};
    for (size_t i = 0; i < table.count; i++) {
        GElf_Sym entry;
        const char *name = read_defined(&table, i, &entry);
        if (!name)
            continue;
        unsigned type = GELF_ST_TYPE(entry.st_info);
        if (type == STT_FUNC || type == STT_GNU_IFUNC)
            symbols->items[symbols->count++] = (struct symbol){
                .name = name,
                .address = entry.st_value,
                .size = entry.st_size,
                .is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
                .is_ifunc = type == STT_GNU_IFUNC,
            };
    }
    qsort(symbols->items, symbols->count, sizeof(struct symbol), by_address);
    return true;
}

const struct symbol *symbols_containing(const struct symbols *symbols, uint64_t address,
                                        const char *preferred)
{
    size_t after = 0;
    for (size_t high = symbols->count; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (symbols->items[middle].address <= address)
            after = middle + 1;
        else
            high = middle;
    }
    const struct symbol *best = NULL;
    for (size_t i = after;
         i-- > 0 && symbols->items[i].address == symbols->items[after - 1].address;) {
        const struct symbol *alias = &symbols->items[i];
        if (address != alias->address && address - alias->address >= alias->size)
            continue;
        if (symbol_is_function(alias, preferred))
            return alias;
        if (!best || alias->is_global > best->is_global)
            best = alias;
    }
    return best;
}

bool elf_symbol_address(Elf *elf, const char *name, uint64_t *address)
{
    struct table table;
    if (!open_table(elf, SHT_SYMTAB, &table))
        return false;
    /* Global symbols come last. */
    for (size_t i = table.count; i-- > 0;) {
        GElf_Sym entry;
        const char *candidate = read_defined(&table, i, &entry);
        if (candidate && strcmp(candidate, name) == 0) {
            *address = entry.st_value;
            return true;
        }
    }
    return false;
}

bool symbol_is_function(const struct symbol *symbol, const char *function)
{
    static const char *const clone_suffixes[] = {".constprop.", ".isra.", ".lto_priv.", ".llvm."};
    if (symbol->name[0] != function[0] || !text_starts_with(symbol->name, function))
        return false;
    const char *suffix = symbol->name + strlen(function);
    if (*suffix == '\0' || *suffix == '@')
        return true;
    for (size_t i = 0; i < ARRAY_LENGTH(clone_suffixes); i++) {
        if (text_starts_with(suffix, clone_suffixes[i]))
            return !symbol_is_fragment(symbol);
    }
    return false;
}

bool symbol_is_fragment(const struct symbol *symbol)
{
    const char *cold = strstr(symbol->name, ".cold");
    const char *after_cold = cold ? cold + strlen(".cold") : NULL;
    return strstr(symbol->name, ".part.") || (cold && (*after_cold == '\0' || *after_cold == '.'));
}

bool symbol_is_clone(const struct symbol *symbol)
{
    return symbol->name[strcspn(symbol->name, ".@")] == '.';
}
