#include "image/symbols.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "arch/arch.h"
#include "base/demangle.h"
#include "base/memory.h"
#include "base/sorted.h"
#include "base/text.h"
#include "image/symbol_table.h"

static struct symbol read_function(const struct symbol_table *table, struct arena *arena,
                                   size_t index, const char *name, bool has_versions)
{
    const Elf64_Sym *entry = &table->entries[index];
    struct symbol symbol = {
        .name = name,
        .address = entry->st_value,
        .size = entry->st_size,
        .is_global = ELF64_ST_BIND(entry->st_info) != STB_LOCAL,
        .is_ifunc = ELF64_ST_TYPE(entry->st_info) == STT_GNU_IFUNC,
    };
    const char *at = has_versions ? strchr(name, '@') : NULL;
    if (at) {
        symbol.name = arena_strndup(arena, name, (size_t)(at - name));
        symbol.is_default_version = at[1] == '@';
        symbol.version = at + 1 + symbol.is_default_version;
    } else {
        symbol.version = symbol_table_version(table, index, &symbol.is_default_version);
    }
    return symbol;
}

static bool is_function(const Elf64_Sym *entry)
{
    return ELF64_ST_TYPE(entry->st_info) == STT_FUNC ||
           ELF64_ST_TYPE(entry->st_info) == STT_GNU_IFUNC;
}

/* A radix sort: on a kernel's symbols, qsort alone would take a fifth of a whole look-up. */
static void sort_by_address(struct symbol *items, size_t count)
{
    enum {
        BITS = 12,
        MASK = (1 << BITS) - 1
    };
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= items[i].address ^ items[0].address;

    struct symbol *spare = memory_zeroed((count + 1) * sizeof *spare);
    struct symbol *from = items;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += BITS) {
        struct symbol *to = from == items ? spare : items;
        size_t starts[MASK + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].address >> shift & MASK) + 1]++;
        for (size_t digit = 0; digit < MASK; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            to[starts[from[i].address >> shift & MASK]++] = from[i];
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
}

/* The default version first, and the bare name last. */
static int by_name(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    int order = strcmp(a->name, b->name);
    if (order || a->is_default_version != b->is_default_version)
        return order ? order : COMPARE(b->is_default_version, a->is_default_version);
    return a->version && b->version ? strcmp(a->version, b->version)
                                    : COMPARE(!a->version, !b->version);
}

/* .symtab lists a name bare when only a version script gave it its version. */
static bool repeats(const struct symbol *symbol, const struct symbol *previous)
{
    return symbol->address == previous->address && strcmp(symbol->name, previous->name) == 0 &&
           (!symbol->version || by_name(symbol, previous) == 0);
}

void symbols_sort(struct symbols *symbols)
{
    struct symbol *items = symbols->items;
    sort_by_address(items, symbols->count);
    for (size_t first = 0, end = 0; first < symbols->count; first = end) {
        while (end < symbols->count && items[end].address == items[first].address)
            end++;
        if (end - first > 1)
            qsort(items + first, end - first, sizeof *items, by_name);
    }
    size_t kept = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        if (kept == 0 || !repeats(&items[i], &items[kept - 1]))
            items[kept++] = items[i];
        symbols->largest_size = LARGER(symbols->largest_size, items[i].size);
    }
    symbols->count = kept;
}

bool symbols_load(struct symbols *symbols, struct arena *arena, Elf *elf, unsigned section_type)
{
    struct symbol_table table;
    if (!symbol_table_open(&table, elf, section_type))
        return false;
    struct symbol *items = arena_alloc(arena, (symbols->count + table.count) * sizeof *items);
    if (symbols->count)
        memcpy(items, symbols->items, symbols->count * sizeof *items);
    symbols->items = items;
    /* One pass is quicker than a visit to each name. */
    bool has_versions = memchr(table.names.data, '@', table.names.size) != NULL;
    GElf_Ehdr header;
    const struct arch *arch =
        gelf_getehdr(elf, &header) ? arch_for_machine(header.e_machine) : NULL;
    for (size_t i = 0; i < table.count; i++) {
        const char *name = is_function(&table.entries[i]) ? symbol_table_defined(&table, i) : NULL;
        if (!name)
            continue;
        struct symbol *symbol = &items[symbols->count++];
        *symbol = read_function(&table, arena, i, name, has_versions);
        if (arch && arch->local_entries)
            symbol->local_entry =
                (uint8_t)arch->local_entries->from_symbol(table.entries[i].st_other);
    }
    symbols_sort(symbols);
    return true;
}

static bool is_better_alias(const struct symbol *symbol, const struct symbol *best)
{
    if (symbol->address != best->address)
        return false;
    if (!symbol->size != !best->size)
        return symbol->size != 0;
    return symbol->is_global > best->is_global;
}

const struct symbol *symbols_containing(const struct symbols *symbols, uint64_t address,
                                        const char *preferred)
{
    size_t after = COUNT_UP_TO(symbols->items, symbols->count, address, address);
    bool has_preference = preferred && *preferred;
    const struct symbol *best = NULL;
    for (size_t i = after; i-- > 0;) {
        const struct symbol *symbol = &symbols->items[i];
        uint64_t offset = address - symbol->address;
        if (offset > symbols->largest_size ||
            (best && !has_preference && symbol->address != best->address))
            break;
        if (offset && offset >= symbol->size)
            continue;
        if (has_preference && symbol_is_function(symbol, preferred))
            return symbol;
        if (!best || is_better_alias(symbol, best))
            best = symbol;
    }
    return best;
}

bool elf_symbol_address(Elf *elf, const char *name, uint64_t *address)
{
    struct symbol_table table;
    if (!symbol_table_open(&table, elf, SHT_SYMTAB))
        return false;
    /* Global symbols come last. */
    for (size_t i = table.count; i-- > 0;) {
        if (symbol_name_is(symbol_table_defined(&table, i), name)) {
            *address = table.entries[i].st_value;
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
    /* clang 14 gives an IFUNC from target_clones no plain name. */
    if (*suffix == '\0' || (symbol->is_ifunc && strcmp(suffix, ".ifunc") == 0))
        return true;
    for (size_t i = 0; i < ARRAY_LENGTH(clone_suffixes); i++) {
        if (text_starts_with(suffix, clone_suffixes[i]))
            return !symbol_is_fragment(symbol);
    }
    return false;
}

/* A call of a C++ coroutine runs its symbol. These go on with it later, or end it. */
static bool is_coroutine_part(const char *name, const char *suffix)
{
    static const char *const parts[] = {".actor", ".resume", ".destroy", ".cleanup"};
    for (size_t i = 0; i < ARRAY_LENGTH(parts) && text_starts_with(name, "_Z"); i++) {
        if (strstr(suffix, parts[i]))
            return true;
    }
    return false;
}

bool symbol_is_fragment(const struct symbol *symbol)
{
    if (text_starts_with(symbol->name, "__pfx_") || text_starts_with(symbol->name, "__cfi_"))
        return true;
    const char *suffix = symbol->is_go ? NULL : symbol_suffix(symbol->name);
    const char *cold = suffix ? strstr(suffix, ".cold") : NULL;
    const char *after_cold = cold ? cold + strlen(".cold") : NULL;
    return (suffix && (strstr(suffix, ".part.") || is_coroutine_part(symbol->name, suffix))) ||
           (cold && (*after_cold == '\0' || *after_cold == '.'));
}

bool symbol_is_clone(const struct symbol *symbol)
{
    return !symbol->is_go && symbol_suffix(symbol->name);
}

const char *elf_variable_containing(Elf *elf, uint64_t address, uint64_t *offset)
{
    static const unsigned types[] = {SHT_DYNSYM, SHT_SYMTAB};
    const char *name = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(types) && !name; i++) {
        struct symbol_table table;
        if (symbol_table_open(&table, elf, types[i]))
            name = symbol_table_variable_at(&table, address, offset);
    }
    return name;
}
