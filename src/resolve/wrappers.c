#include "resolve/wrappers.h"

#include <dwarf.h>

#include "base/demangle.h"
#include "base/text.h"
#include "image/die.h"
#include "image/die_scopes.h"
#include "image/relocations.h"
#include "resolve/branches.h"
#include "resolve/code.h"
#include "resolve/copies.h"

enum {
    LONGEST_WRAPPER = 64 /* in instructions, up to its call */
};

/* A variant passes calls on only to those after it. Anything else is a recursive call. */
struct variant {
    const char *function; /* demangled, and so the same for them all */
    enum structor rank;
    bool is_thunk;
};

bool symbol_is_thunk(const char *symbol)
{
    return text_starts_with(symbol, "_ZTh") || text_starts_with(symbol, "_ZTv") ||
           text_starts_with(symbol, "_ZTc");
}

static struct variant variant_of(struct arena *arena, const char *symbol)
{
    const char *name = demangle_function(arena, symbol);
    return (struct variant){name, demangle_structor(symbol), symbol_is_thunk(symbol)};
}

static bool follows(struct arena *arena, const struct variant *caller, const char *symbol)
{
    struct variant callee = symbol ? variant_of(arena, symbol) : (struct variant){0};
    return callee.function && strcmp(callee.function, caller->function) == 0 &&
           (caller->is_thunk || callee.rank > caller->rank);
}

static bool leads_on(const struct image *image, struct arena *arena, const struct variant *caller,
                     const struct step *branch)
{
    const struct symbols *symbols = &image->symbols;
    uint64_t target = branch->instruction.jump_target | branch->instruction.call_target;
    const struct symbol *alias = target ? symbols_containing(symbols, target, NULL) : NULL;
    if (!alias || !code_is_entry(image, alias->address, target)) {
        uint64_t slot = branch_slot(image, branch);
        return slot && follows(arena, caller, image_slot_name(image, slot));
    }
    target = alias->address;
    while (alias > symbols->items && alias[-1].address == target)
        alias--;
    for (; alias < symbols->items + symbols->count && alias->address == target; alias++) {
        if (follows(arena, caller, alias->name))
            return true;
    }
    return false;
}

/* A wrapper has nothing to decide. Only an inlined copy has `within`. */
static bool runs_into_variant(const struct image *image, struct arena *arena,
                              const struct variant *caller, uint64_t entry, Dwarf_Die *within)
{
    struct step step = {.address = entry};
    const struct instruction *next = &step.instruction;
    for (int i = 0;
         i < LONGEST_WRAPPER && code_instruction_at(image, step.address, &step.instruction);
         i++, step.address += next->length) {
        bool jumps = next->is_jump || next->is_indirect_jump;
        if (jumps && next->falls_through)
            return false;
        if ((jumps || next->is_call) && (!within || dwarf_haspc(within, step.address) == 1) &&
            leads_on(image, arena, caller, &step))
            return true;
        if (!next->falls_through)
            return false;
    }
    return false;
}

/* gcc may declare each variant on its own. */
static bool is_same_function(struct image *image, Dwarf_Die *a, Dwarf_Die *b)
{
    const char *name = dwarf_diename(a);
    Dwarf_Die declared[] = {die_declaration(a), die_declaration(b)};
    return declared[0].addr == declared[1].addr ||
           (name && die_is_named(b, name) && die_scope(image, a).addr == die_scope(image, b).addr &&
            source_position_equal(die_declared_at(&declared[0]), die_declared_at(&declared[1])));
}

/* Whether a copy of the function that fires lies directly in it. `entry`, unless it is 0, is where
 * that copy has to start. */
static bool holds_own_copy(struct image *image, Dwarf_Die *function, uint64_t entry)
{
    FOR_EACH_CHILD (child, function) {
        struct copy copy = {.die = child, .is_inlined = true, .outer = *function};
        uint64_t address;
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
            is_same_function(image, &child, function) && !copy_is_fragment(image, &copy) &&
            (!entry || dwarf_haspc(&child, entry) == 1 ||
             (dwarf_entrypc(&child, &address) == 0 && address == entry)))
            return true;
    }
    return false;
}

static bool inlined_is_wrapper(struct image *image, struct arena *arena, Dwarf_Die *die,
                               uint64_t entry)
{
    const char *symbol = die_mangled_name(die);
    const char *name = dwarf_diename(die);
    bool is_destructor = name && *name == '~';
    enum structor rank = symbol ? demangle_structor(symbol) : STRUCTOR_OTHER;
    if (!die_is_from_gcc(die))
        return is_destructor && rank < STRUCTOR_BASE;
    /* gcc seldom says which variant it inlined. Only a virtual destructor has a deleting one. */
    if (is_destructor && die_number(die, DW_AT_virtuality, 0))
        rank = STRUCTOR_DELETING;
    if (rank == STRUCTOR_OTHER)
        return false;
    struct variant variant = {die_function_name(image, arena, die, true), rank, false};
    return holds_own_copy(image, die, entry) ||
           runs_into_variant(image, arena, &variant, entry, die);
}

bool instance_is_wrapper(struct image *image, const struct instance *instance)
{
    Dwarf_Die die = instance->die;
    if (image->is_kernel || (die.addr && !die_is_cxx(&die)))
        return false;
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t entry = instance->entry.address;
    if (instance->kind == INSTANCE_INLINED)
        return inlined_is_wrapper(image, &arena, &die, entry);
    const struct symbol *symbol = symbols_containing(&image->symbols, entry, instance->name);
    const char *mangled = symbol ? symbol->name : die.addr ? die_mangled_name(&die) : NULL;
    struct variant variant = mangled ? variant_of(&arena, mangled) : (struct variant){0};
    if (!variant.function || (!variant.is_thunk && variant.rank > STRUCTOR_BASE))
        return false;
    /* A complete variant that is an alias of the base one may be inlined into itself. */
    bool holds_no_code = die.addr && die_mangled_name(&die) &&
                         demangle_structor(die_mangled_name(&die)) < STRUCTOR_BASE;
    return (instance->kind == INSTANCE_OUT_OF_LINE &&
            holds_own_copy(image, &die,
                           holds_no_code || variant.rank == STRUCTOR_DELETING ? 0 : entry)) ||
           runs_into_variant(image, &arena, &variant, entry, NULL);
}
