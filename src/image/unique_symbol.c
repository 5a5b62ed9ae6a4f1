#include "image/unique_symbol.h"

#include <string.h>

/* So many that few of a kernel's names share one, and have to be compared with all the others. */
enum {
    HASH_BITS = 21
};

static uint32_t hash(const char *name)
{
    uint32_t sum = 0;
    for (; *name; name++)
        sum = (sum + (uint8_t)*name) * UINT32_C(0x9e3779b1);
    return sum >> (32 - HASH_BITS);
}

static void count_names(struct unique_symbols *symbols)
{
    symbols->name_counts = arena_alloc(&symbols->image->arena, (size_t)1 << HASH_BITS);
    symbol_table_open(&symbols->table, dwarf_getelf(symbols->image->dwarf), SHT_SYMTAB);
    for (size_t i = 0; i < symbols->table.count; i++) {
        const char *name = symbol_table_defined(&symbols->table, i);
        uint8_t *count = name ? &symbols->name_counts[hash(name)] : NULL;
        if (count && *count < 2)
            ++*count;
    }
}

static bool is_unique(const struct unique_symbols *symbols, const char *name)
{
    if (symbols->name_counts[hash(name)] == 1)
        return true;
    size_t count = 0;
    for (size_t i = 0; i < symbols->table.count && count < 2; i++)
        count += symbol_name_is(symbol_table_defined(&symbols->table, i), name);
    return count == 1;
}

static const char *variable_at(const struct symbol_table *table, uint64_t address, uint64_t *offset)
{
    for (size_t i = 0; i < table->count; i++) {
        const Elf64_Sym *entry = &table->entries[i];
        *offset = address - entry->st_value;
        if (*offset < entry->st_size && ELF64_ST_TYPE(entry->st_info) == STT_OBJECT)
            return symbol_table_defined(table, i);
    }
    return NULL;
}

const char *unique_symbol_at(struct unique_symbols *symbols, uint64_t address, uint64_t *offset)
{
    if (!symbols->name_counts)
        count_names(symbols);
    const struct symbol *function = symbols_containing(&symbols->image->symbols, address, NULL);
    const char *name = function ? function->name : variable_at(&symbols->table, address, offset);
    if (function)
        *offset = address - function->address;
    return name && is_unique(symbols, name) ? name : NULL;
}
