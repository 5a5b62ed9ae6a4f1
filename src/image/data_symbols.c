#include "image/data_symbols.h"

#include <string.h>

/* Assembly and linker scripts define variables without a type. */
static bool is_variable(const Elf64_Sym *entry)
{
    unsigned type = ELF64_ST_TYPE(entry->st_info);
    return (type == STT_OBJECT || type == STT_TLS || type == STT_NOTYPE) &&
           (entry->st_shndx != SHN_ABS || entry->st_value != 0);
}

struct matches {
    struct arena arena;
    struct data_symbol *items;
    size_t count;
};

static void add_match(struct matches *matches, struct data_symbol symbol)
{
    for (size_t i = 0; i < matches->count; i++) {
        if (matches->items[i].address == symbol.address &&
            matches->items[i].is_tls == symbol.is_tls)
            return;
    }
    matches->items = arena_grow(&matches->arena, matches->items, matches->count, sizeof symbol);
    matches->items[matches->count++] = symbol;
}

static bool is_old_version(const struct symbol_table *table, size_t index)
{
    bool is_default = true;
    symbol_table_version(table, index, &is_default);
    const char *at = strchr(symbol_table_name(table, index), '@');
    return at ? at[1] != '@' : !is_default;
}

bool image_data_symbol(const struct image *image, const char *name, struct data_symbol *out,
                       size_t *matches)
{
    struct matches found = {0};
    int best_rank = -1;
    for (size_t t = 0; t < image->symbol_table_count; t++) {
        const struct symbol_table *table = &image->symbol_tables[t];
        for (size_t i = 0; i < table->count; i++) {
            const Elf64_Sym *entry = &table->entries[i];
            if (!is_variable(entry) || !symbol_name_is(symbol_table_defined(table, i), name))
                continue;
            struct data_symbol symbol = {
                .address = entry->st_value,
                .size = entry->st_size,
                .is_tls = ELF64_ST_TYPE(entry->st_info) == STT_TLS,
                .is_global = ELF64_ST_BIND(entry->st_info) != STB_LOCAL,
            };
            add_match(&found, symbol);
            int rank = 2 * symbol.is_global + !is_old_version(table, i);
            if (rank > best_rank) {
                best_rank = rank;
                *out = symbol;
            }
        }
    }
    *matches = found.count;
    arena_deinit(&found.arena);
    return *matches > 0;
}
