#include "image/unique_symbol.h"

#include <string.h>

/* So many that few of a kernel's names share one, and have to be compared with all the others. */
enum {
    HASH_BITS = 20
};

static size_t hash(const char *name)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    size_t length = strlen(name);
    uint64_t sum = length;
    uint64_t word;
    for (; length >= sizeof word; length -= sizeof word, name += sizeof word) {
        memcpy(&word, name, sizeof word);
        sum = ((sum ^ sum >> 32) + word) * golden;
    }
    for (word = 0; *name; name++)
        word = word << 8 | (uint8_t)*name;
    return ((sum ^ sum >> 32) + word) * golden >> (64 - HASH_BITS);
}

static void count_names(struct unique_symbols *symbols)
{
    struct image *image = symbols->image;
    symbols->name_counts = arena_alloc(&image->arena, (size_t)1 << HASH_BITS);
    for (size_t i = 0; i < image->symbol_table_count; i++) {
        if (image->symbol_tables[i].count > symbols->table.count)
            symbols->table = image->symbol_tables[i];
    }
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

const char *unique_symbol_at(struct unique_symbols *symbols, uint64_t address, uint64_t *offset)
{
    if (!symbols->name_counts)
        count_names(symbols);
    const struct symbol *function = symbols_containing(&symbols->image->symbols, address, NULL);
    const char *name =
        function ? function->name : symbol_table_variable_at(&symbols->table, address, offset);
    if (function)
        *offset = address - function->address;
    return name && is_unique(symbols, name) ? name : NULL;
}
