#include "resolve/function.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "image/die.h"
#include "resolve/inlined_entries.h"
#include "resolve/repeated_entries.h"

struct search {
    struct image *image;
    struct arena *arena;
    const char *name;
    struct instances found;
    /* Definitions without code of their own: gcc leaves one when it merges identical functions. */
    Dwarf_Die prototype;
    size_t prototype_count;
    bool types_hold_code;
    const void *origin; /* if set, this function is searched for, whatever its name */
};

/* The functions that a walk is inside. */
struct nesting {
    Dwarf_Die function;
    uint64_t function_entry;
    bool in_own_copy; /* the innermost function, inlined or not, is the one searched for */
    unsigned depth;
};

static bool is_fragment(const struct image *image, uint64_t address)
{
    const struct symbol *symbol = symbols_containing(&image->symbols, address, "");
    return symbol && symbol_is_fragment(symbol);
}

/* False without code. A function in several ranges starts at the first that is not its cold part.
 */
static bool function_entry(const struct image *image, Dwarf_Die *function, uint64_t *entry)
{
    if (dwarf_lowpc(function, entry) == 0)
        return true;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    bool has_code = false;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;) {
        if (!has_code || (is_fragment(image, *entry) && !is_fragment(image, start)))
            *entry = start;
        has_code = true;
    }
    return has_code;
}

/* Without DW_AT_entry_pc this is only the lowest address; inlined_entries_refine does better. */
static bool inlined_entry(Dwarf_Die *copy, struct code_point *entry)
{
    Dwarf_Addr base;
    Dwarf_Addr end;
    entry->view = (unsigned)die_number(copy, DW_AT_GNU_entry_view, 0);
    return dwarf_entrypc(copy, &entry->address) == 0 ||
           dwarf_ranges(copy, 0, &base, &entry->address, &end) > 0;
}

static bool has_entry_at(const struct instances *instances, uint64_t address)
{
    for (size_t i = 0; i < instances->count; i++) {
        if (instances->items[i].kind != INSTANCE_INLINED &&
            instances->items[i].entry.address == address)
            return true;
    }
    return false;
}

static void add_out_of_line(struct search *search, enum instance_kind kind, Dwarf_Die die,
                            uint64_t entry)
{
    if (!has_entry_at(&search->found, entry))
        instances_add(&search->found, search->arena,
                      (struct instance){.kind = kind,
                                        .entry = {.address = entry},
                                        .die = die,
                                        .function = die,
                                        .function_entry = entry});
}

static bool is_wanted(const struct search *search, Dwarf_Die *die)
{
    return search->origin ? die_origin(die).addr == search->origin
                          : die_is_named(die, search->name);
}

static void walk(struct search *search, Dwarf_Die *parent, struct nesting nesting);

static void visit_function(struct search *search, Dwarf_Die *die, struct nesting nesting)
{
    if (dwarf_hasattr(die, DW_AT_declaration))
        return;
    nesting.function = *die;
    nesting.in_own_copy = is_wanted(search, die);
    if (!function_entry(search->image, die, &nesting.function_entry)) {
        if (nesting.in_own_copy && !dwarf_hasattr(die, DW_AT_inline) &&
            die_origin(die).addr != search->prototype.addr) {
            search->prototype = die_origin(die);
            search->prototype_count++;
        }
        nesting.function = (Dwarf_Die){0};
        walk(search, die, nesting);
        return;
    }
    /* The linker leaves the DWARF of code that it discarded, at addresses counted from 0. */
    if (!image_code_section(search->image, nesting.function_entry))
        return;
    if (nesting.in_own_copy && !is_fragment(search->image, nesting.function_entry))
        add_out_of_line(search, INSTANCE_OUT_OF_LINE, *die, nesting.function_entry);
    walk(search, die, nesting);
}

/* gcc splits a function into a head and a .part, and may inline the part back into the head.
 * That looks like a recursive call made from the function's own declaration. */
static bool is_split_off_part(Dwarf_Die *copy, struct nesting nesting)
{
    return nesting.in_own_copy && source_position_equal(die_called_at(copy), die_declared_at(copy));
}

static void visit_inlined(struct search *search, Dwarf_Die *die, struct nesting nesting)
{
    struct instance copy = {.kind = INSTANCE_INLINED,
                            .die = *die,
                            .function = nesting.function,
                            .function_entry = nesting.function_entry};
    bool is_own_copy = is_wanted(search, die);
    if (is_own_copy && nesting.function.addr && !is_split_off_part(die, nesting) &&
        inlined_entry(die, &copy.entry))
        instances_add(&search->found, search->arena, copy);
    nesting.in_own_copy = is_own_copy;
    walk(search, die, nesting);
}

static void walk(struct search *search, Dwarf_Die *parent, struct nesting nesting)
{
    if (++nesting.depth > DIE_DEEPEST_NESTING)
        return;
    FOR_EACH_CHILD (child, parent) {
        switch (dwarf_tag(&child)) {
        case DW_TAG_subprogram:
            visit_function(search, &child, nesting);
            break;
        case DW_TAG_inlined_subroutine:
            visit_inlined(search, &child, nesting);
            break;
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
        case DW_TAG_namespace:
        case DW_TAG_module:
            walk(search, &child, nesting);
            break;
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
        case DW_TAG_enumeration_type:
            if (search->types_hold_code)
                walk(search, &child, nesting);
            break;
        default:
            break;
        }
    }
}

static void search_unit(struct search *search, Dwarf_Die *unit)
{
    size_t first = search->found.count;
    search->types_hold_code = !die_is_c(unit);
    walk(search, unit, (struct nesting){0});
    repeated_entries_add(&search->found, first, search->arena, unit);
}

static struct error *search_dwarf(struct search *search)
{
    struct units units;
    TRY(units_that_may_name(&search->image->units, search->arena, search->name, &units));
    for (size_t i = 0; i < units.count; i++)
        search_unit(search, &units.dies[i]);
    return NULL;
}

static bool find_function_at(const struct image *image, Dwarf_Die *parent, uint64_t address,
                             unsigned depth, Dwarf_Die *function)
{
    FOR_EACH_CHILD (child, parent) {
        uint64_t entry;
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && function_entry(image, &child, &entry) && entry == address) {
            *function = child;
            return true;
        }
        if (tag == DW_TAG_namespace && depth < DIE_DEEPEST_NESTING &&
            find_function_at(image, &child, address, depth + 1, function))
            return true;
    }
    return false;
}

/* An alias, or a mangled name, is known to DWARF under another name. */
static struct error *add_symbol(struct search *search, const struct symbol *symbol)
{
    struct units units = {0};
    /* A function that was merged into another keeps its own prototype. */
    if (search->image->dwarf && search->prototype_count != 1)
        TRY(units_that_may_name(&search->image->units, search->arena, NULL, &units));
    for (size_t i = 0; i < units.count; i++) {
        Dwarf_Die function;
        if (dwarf_haspc(&units.dies[i], symbol->address) == 1 && !die_is_assembly(&units.dies[i]) &&
            find_function_at(search->image, &units.dies[i], symbol->address, 0, &function)) {
            add_out_of_line(search, INSTANCE_OUT_OF_LINE, function, symbol->address);
            /* Calls through an alias are inlined under the other name. */
            if (die_is_c(&function) && !die_is_named(&function, search->name)) {
                search->origin = die_origin(&function).addr;
                search_unit(search, &units.dies[i]);
            }
            return NULL;
        }
    }
    add_out_of_line(search, INSTANCE_UNDESCRIBED,
                    search->prototype_count == 1 ? search->prototype : (Dwarf_Die){0},
                    symbol->address);
    return NULL;
}

static struct error *refuse_ifunc(const struct search *search)
{
    struct error *error = error_create(
        ERROR_FAILED, "'%s' in %s is an IFUNC: its symbol only picks an implementation, once",
        search->name, search->image->file.path);
    return error_hint(error, "probe the implementations; in glibc they are named like __%s_avx2",
                      search->name);
}

static struct error *search_symbols(struct search *search)
{
    const struct symbols *symbols = &search->image->symbols;
    for (size_t i = 0; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->items[i];
        if (!symbol_is_function(symbol, search->name))
            continue;
        if (symbol->is_ifunc)
            return refuse_ifunc(search);
        if (!has_entry_at(&search->found, symbol->address) &&
            image_code_section(search->image, symbol->address))
            TRY(add_symbol(search, symbol));
    }
    return NULL;
}

/* At one address, calls happen in the order of their views. */
static int by_entry(const void *left, const void *right)
{
    const struct instance *a = left;
    const struct instance *b = right;
    if (a->entry.address != b->entry.address)
        return COMPARE(a->entry.address, b->entry.address);
    if (a->entry.view != b->entry.view)
        return COMPARE(a->entry.view, b->entry.view);
    return COMPARE((uintptr_t)a->die.addr, (uintptr_t)b->die.addr);
}

struct error *function_find(struct image *image, struct arena *arena, const char *name,
                            struct instances *instances)
{
    struct search search = {.image = image, .arena = arena, .name = name};
    if (image->dwarf)
        TRY(search_dwarf(&search));
    TRY(search_symbols(&search));
    inlined_entries_refine(&search.found, arena, image);
    if (search.found.count)
        qsort(search.found.items, search.found.count, sizeof(struct instance), by_entry);
    *instances = search.found;
    return NULL;
}

static bool has_function(struct image *image, struct arena *arena, const char *name)
{
    struct instances instances = {0};
    error_destroy(function_find(image, arena, name, &instances));
    return instances.count > 0;
}

const char *function_suggest(struct image *image, struct arena *arena, const char *name)
{
    enum {
        MOST_SEARCHES = 8
    };
    /* DWARF knows a C++ function by the last part of its name. */
    const char *colon = strrchr(name, ':');
    if (colon && colon[1] && has_function(image, arena, colon + 1))
        return colon + 1;

    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < image->symbols.count; i++) {
        const struct symbol *symbol = &image->symbols.items[i];
        size_t length = strcspn(symbol->name, ".@");
        suggestion_offer(&suggestion, symbol->name[length]
                                          ? arena_strndup(arena, symbol->name, length)
                                          : symbol->name);
    }

    /* A function that is always inlined has no symbol, but its name is among DWARF's strings. */
    struct bytes strings = image->units.strings;
    unsigned searches = 0;
    for (size_t at = 0; at < strings.size && searches < MOST_SEARCHES;) {
        const char *candidate = (const char *)strings.data + at;
        at += strnlen(candidate, strings.size - at) + 1;
        if (at > strings.size || !suggestion_would_take(&suggestion, candidate))
            continue;
        searches++;
        if (has_function(image, arena, candidate))
            suggestion_offer(&suggestion, candidate);
    }
    return suggestion.best;
}
