#include "resolve/copies.h"

#include <dwarf.h>

#include "image/die.h"
#include "resolve/closure.h"

struct walk {
    const struct image *image;
    void (*visit)(void *context, struct copy *copy);
    void *context;
    bool types_hold_code;
    uint64_t only_at; /* unless it is 0, functions that do not hold this address are skipped */
};

static bool is_in_fragment(const struct image *image, uint64_t address)
{
    const struct symbol *symbol = symbols_containing(&image->symbols, address, NULL);
    return symbol && symbol_is_fragment(symbol);
}

/* A function in several ranges starts at the first that is not its cold part. */
static bool function_entry(const struct image *image, Dwarf_Die *function, uint64_t *entry)
{
    if (dwarf_lowpc(function, entry) == 0)
        return true;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    bool has_code = false;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;) {
        if (!has_code || (is_in_fragment(image, *entry) && !is_in_fragment(image, start)))
            *entry = start;
        has_code = true;
    }
    return has_code;
}

static void walk_children(const struct walk *walk, Dwarf_Die *parent, const struct copy *around,
                          unsigned nesting);

static void enter(const struct walk *walk, Dwarf_Die *die, const struct copy *around,
                  unsigned nesting)
{
    struct copy copy = *around;
    copy.die = *die;
    copy.outer = around->die;
    copy.depth = around->die.addr ? around->depth + 1 : 0;
    copy.is_inlined = dwarf_tag(die) == DW_TAG_inlined_subroutine;
    if (!copy.is_inlined) {
        if (dwarf_hasattr(die, DW_AT_declaration))
            return;
        bool has_code = function_entry(walk->image, die, &copy.function_entry);
        /* The linker leaves the DWARF of code that it discarded, at addresses counted from 0. */
        copy.is_discarded = has_code && !image_code_section(walk->image, copy.function_entry);
        if (copy.is_discarded && walk->only_at)
            return;
        copy.function = has_code && !copy.is_discarded ? *die : (Dwarf_Die){0};
    }
    if (!walk->only_at || dwarf_haspc(die, walk->only_at) == 1)
        walk->visit(walk->context, &copy);
    else if (copy.is_inlined || !walk->types_hold_code)
        return;
    walk_children(walk, die, &copy, nesting);
}

static void walk_children(const struct walk *walk, Dwarf_Die *parent, const struct copy *around,
                          unsigned nesting)
{
    if (++nesting > DIE_DEEPEST_NESTING)
        return;
    FOR_EACH_CHILD (child, parent) {
        switch (dwarf_tag(&child)) {
        case DW_TAG_subprogram:
        case DW_TAG_inlined_subroutine:
            enter(walk, &child, around, nesting);
            break;
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
        case DW_TAG_namespace:
        case DW_TAG_module:
            walk_children(walk, &child, around, nesting);
            break;
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
        case DW_TAG_enumeration_type:
            if (walk->types_hold_code)
                walk_children(walk, &child, around, nesting);
            break;
        default:
            break;
        }
    }
}

void copies_walk(const struct image *image, Dwarf_Die *unit,
                 void (*visit)(void *context, struct copy *copy), void *context)
{
    walk_children(&(struct walk){image, visit, context, !die_is_c(unit), 0}, unit,
                  &(struct copy){0}, 0);
}

/* DWARF 5 lets the entry be an offset from the first range, which dwarf_entrypc refuses. */
static bool inlined_entry(Dwarf_Die *inlined, uint64_t *address)
{
    Dwarf_Addr base;
    Dwarf_Addr end;
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_entrypc(inlined, address) == 0)
        return true;
    if (dwarf_ranges(inlined, 0, &base, address, &end) <= 0)
        return false;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_entry_pc, &attribute), &offset) == 0)
        *address += offset;
    return true;
}

bool copy_entry(struct copy *copy, uint64_t *address, unsigned *view)
{
    *address = copy->function_entry;
    *view = copy->is_inlined ? (unsigned)die_number(&copy->die, DW_AT_GNU_entry_view, 0) : 0;
    return copy->function.addr && (!copy->is_inlined || inlined_entry(&copy->die, address));
}

struct instance copy_instance(struct copy *copy)
{
    return (struct instance){.kind = copy->is_inlined ? INSTANCE_INLINED : INSTANCE_OUT_OF_LINE,
                             .name = dwarf_diename(&copy->die),
                             .entry = {.address = copy->function_entry},
                             .die = copy->die,
                             .function = copy->function,
                             .function_entry = copy->function_entry};
}

bool copy_is_fragment(const struct image *image, struct copy *copy)
{
    if (!copy->is_inlined)
        return copy->function.addr && is_in_fragment(image, copy->function_entry);
    if (coroutine_is_resumed_by(&copy->die, &copy->outer))
        return true;
    /* A part that gcc inlined back into the head looks like a recursive call, made from the
     * function's own declaration. */
    const char *name = dwarf_diename(&copy->die);
    return name && copy->outer.addr && die_is_named(&copy->outer, name) &&
           source_position_equal(die_called_at(&copy->die), die_declared_at(&copy->die));
}

struct chain {
    struct arena *arena;
    struct copy *copies;
    size_t count;
};

static void add_to_chain(void *context, struct copy *copy)
{
    struct chain *chain = context;
    /* Functions that the linker folded into one all hold the address. The first stands for them. */
    if (chain->count && copy->outer.addr != chain->copies[chain->count - 1].die.addr)
        return;
    chain->copies = arena_grow(chain->arena, chain->copies, chain->count, sizeof *copy);
    chain->copies[chain->count++] = *copy;
}

struct error *copies_at(struct image *image, struct arena *arena, uint64_t address,
                        struct copy **copies, size_t *count)
{
    Dwarf_Die unit = {0};
    struct chain chain = {.arena = arena};
    if (image->dwarf)
        TRY(unit_at_address(&image->units, address, &unit));
    if (unit.addr && !die_is_assembly(&unit))
        walk_children(&(struct walk){image, add_to_chain, &chain, !die_is_c(&unit), address}, &unit,
                      &(struct copy){0}, 0);
    *copies = chain.copies;
    *count = chain.count;
    return NULL;
}
