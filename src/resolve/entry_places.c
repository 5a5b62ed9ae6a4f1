#include "resolve/entry_places.h"

#include <dwarf.h>

#include "image/die.h"
#include "image/dwarf_type.h"
#include "resolve/abi.h"
#include "resolve/code.h"

enum {
    LARGEST_KEPT_WHOLE = 16
};

static bool is_pending(const struct variable *parameter)
{
    return place_has_status(parameter->location.place, STATUS_NOT_STORED_YET);
}

/* `may_drop` is set where the compiler could have removed a parameter from the real call. */
static bool contradicts(const struct frame *frame, const struct variable *parameter,
                        const struct abi_slot *slot, bool may_drop)
{
    if (slot->kind == ABI_SLOT_UNKNOWN || is_pending(parameter) || parameter->type->size == 0)
        return false;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct frame brief = *frame;
    brief.arena = &arena;
    const struct fetch *described = place_read(&arena, parameter->location.place, 8);
    if (described->nodes == 1 && described->op != FETCH_REGISTER &&
        described->status != STATUS_FLOAT_REGISTER)
        return may_drop;
    return !fetch_equal(described, place_read(&arena, abi_place_of_slot(&brief, slot), 8));
}

static bool follows_c_convention(struct scope *scope, const struct symbol *symbol)
{
    Dwarf_Die *function = &scope->frame.function;
    if (!symbol || symbol_is_clone(symbol) ||
        !(die_is_c(&scope->prototype) || die_is_cxx(&scope->prototype)) ||
        die_number(function, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal)
        return false;
    /* A C++ constructor's variants take different hidden parameters. */
    for (size_t i = 0; i < scope->parameter_count; i++) {
        if (!scope->variables[i].die.addr)
            return false;
    }
    return true;
}

static bool has_large_struct(const struct scope *scope, const struct abi_call *call)
{
    bool found = call->result.size > LARGEST_KEPT_WHOLE;
    for (size_t i = 0; i < scope->parameter_count; i++)
        found |= call->types[i].size > LARGEST_KEPT_WHOLE;
    return found;
}

/* In another convention, the code takes in other registers than those that `slots` name. */
static bool code_contradicts(struct scope *scope, const struct symbol *symbol,
                             const struct abi_slot *slots)
{
    const struct arch *arch = scope->frame.image->arch;
    uint64_t named = 0;
    for (size_t i = 0; i < scope->parameter_count; i++) {
        if (slots[i].kind == ABI_SLOT_UNKNOWN)
            return false;
        for (unsigned j = 0; j < slots[i].register_count; j++)
            named |= register_bit(slots[i].registers[j]);
    }
    uint64_t taken = code_registers_taken_in(scope->frame.image, symbol);
    uint64_t carriers = 0;
    for (unsigned number = 0; number < arch->register_count; number++)
        carriers |= arch->registers[number].carries_arguments ? register_bit(number) : 0;
    taken &= carriers;

    bool has_unnamed = scope->is_variadic ||
                       dwarf_type_of(scope->frame.image, &scope->prototype)->kind == TYPE_STRUCT;
    /* Unoptimised code stores them all, unless a profiling call or a stack probe comes first. */
    bool takes_all = taken && die_is_unoptimized(&scope->frame.function);
    return (!has_unnamed && (taken & ~named)) || (takes_all && (named & carriers & ~taken));
}

static void distrust_fixed_locations(struct scope *scope)
{
    for (size_t i = 0; i < scope->parameter_count; i++) {
        struct location *location = &scope->variables[i].location;
        if (location->is_fixed)
            location->place = place_unavailable(scope->frame.arena, STATUS_NOT_STORED_YET);
    }
}

/* gcc's callers pass even a parameter that is never used. clang's may pass junk. */
static bool needs_convention(const struct variable *parameter, bool from_gcc)
{
    return is_pending(parameter) ||
           (from_gcc && place_has_status(parameter->location.place, STATUS_OPTIMIZED_OUT));
}

void entry_places_correct(struct scope *scope)
{
    struct frame *frame = &scope->frame;
    const char *name = dwarf_diename(&scope->prototype);
    const struct symbol *symbol =
        symbols_containing(&frame->image->symbols, frame->point.address, name ? name : "");
    if (!follows_c_convention(scope, symbol))
        return;

    bool from_gcc = die_is_from_gcc(&scope->prototype);
    bool may_be_rewritten = abi_may_be_rewritten(scope, symbol);
    struct abi_call call = abi_call_of(scope);
    const struct abi_slot *slots = call.slots;
    if (has_large_struct(scope, &call) && may_be_rewritten)
        return;

    for (size_t i = 0; i < scope->parameter_count; i++) {
        if (contradicts(frame, &scope->variables[i], &slots[i], may_be_rewritten)) {
            /* gcc does not record ms_abi, and without variable tracking it gives a parameter's
             * later register. Neither source can then be believed. */
            if (from_gcc && scope->variables[i].location.is_fixed)
                distrust_fixed_locations(scope);
            return;
        }
    }

    /* The first statement begins in view 1, or in view 0 of a local entry. In a later one, it may
     * have changed a parameter. */
    unsigned first_view = frame->point.address == symbol->address;
    bool is_needed = false;
    for (size_t i = 0; i < scope->parameter_count; i++)
        is_needed |= needs_convention(&scope->variables[i], from_gcc);
    if (!is_needed || frame->point.view > first_view ||
        (from_gcc && code_contradicts(scope, symbol, slots)))
        return;

    for (size_t i = 0; i < scope->parameter_count; i++) {
        if (slots[i].kind != ABI_SLOT_UNKNOWN && needs_convention(&scope->variables[i], from_gcc))
            scope->variables[i].location.place = abi_place_of_slot(frame, &slots[i]);
    }
}
