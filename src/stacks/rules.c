#include "stacks/rules.h"

#include <dwarf.h>
#include <string.h>

#include "base/attributes.h"
#include "plan/unwind_base.h"

enum {
    CONSTANT = BASE_KINDS,
    DEEPEST = 8,
    WORD = sizeof(uint64_t)
};

struct formula {
    unsigned base;
    int64_t offset;
    bool loads;
};

/* Runs a DWARF expression as far as a recipe can express it. */
struct machine {
    const struct arch *arch;
    uint64_t address;
    struct formula stack[DEEPEST];
    size_t depth;
};

static bool has_link_register(const struct arch *arch)
{
    return arch->entry_frame_offset == 0;
}

static bool push(struct machine *machine, unsigned base, uint64_t offset)
{
    if (machine->depth == DEEPEST)
        return false;
    machine->stack[machine->depth++] = (struct formula){base, (int64_t)offset, false};
    return true;
}

/* A PLT's rule uses only the low bits of the address, which loading does not change. */
static bool push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    const struct arch *arch = machine->arch;
    if (number == arch->instruction_pointer)
        return push(machine, CONSTANT, machine->address + offset);
    for (enum unwind_base base = 0; base < BASE_FRAME_ADDRESS; base++) {
        if (number == unwind_base_register(arch, base))
            return push(machine, base, offset);
    }
    return number == arch->return_address_carrier && arch->return_address_offset > 0 &&
           push(machine, BASE_EXTRA, offset);
}

static bool combine(struct machine *machine, uint8_t operation)
{
    if (machine->depth < 2)
        return false;
    struct formula right = machine->stack[--machine->depth];
    struct formula *left = &machine->stack[machine->depth - 1];
    if (left->loads || right.loads || right.base != CONSTANT ||
        (operation != DW_OP_plus && left->base != CONSTANT))
        return false;
    if (operation == DW_OP_plus)
        left->offset = (int64_t)((uint64_t)left->offset + (uint64_t)right.offset);
    else if (operation == DW_OP_and)
        left->offset &= right.offset;
    else if (operation == DW_OP_ge)
        left->offset = left->offset >= right.offset;
    else
        left->offset = (int64_t)((uint64_t)left->offset << (right.offset & 63));
    return true;
}

static bool load(struct machine *machine)
{
    if (!machine->depth || machine->stack[machine->depth - 1].loads)
        return false;
    machine->stack[machine->depth - 1].loads = true;
    return true;
}

static bool run(struct machine *machine, const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return push(machine, CONSTANT, op->atom - DW_OP_lit0);
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return push_register(machine, op->atom - DW_OP_breg0, op->number);
    switch (op->atom) {
    case DW_OP_bregx:
        return push_register(machine, op->number, op->number2);
    case DW_OP_regx:
        return push_register(machine, op->number, 0);
    case DW_OP_call_frame_cfa:
        return push(machine, BASE_FRAME_ADDRESS, 0);
    case DW_OP_plus_uconst:
        return push(machine, CONSTANT, op->number) && combine(machine, DW_OP_plus);
    case DW_OP_plus:
    case DW_OP_and:
    case DW_OP_ge:
    case DW_OP_shl:
        return combine(machine, op->atom);
    case DW_OP_deref:
        return load(machine);
    default:
        return op->atom == DW_OP_stack_value;
    }
}

static struct recipe recipe_of(unsigned base, int64_t offset, bool loads)
{
    struct recipe recipe = {.offset = (int32_t)offset, .loads = loads};
    if (base < BASE_KINDS)
        recipe.masks[base] = -1;
    return recipe;
}

/* With `is_location`, the expression says where the value is. */
static bool translate(struct machine machine, const Dwarf_Op *ops, size_t count, bool is_location,
                      struct recipe *recipe)
{
    for (size_t i = 0; i < count; i++) {
        if (!run(&machine, &ops[i]))
            return false;
        is_location &= ops[i].atom != DW_OP_stack_value && ops[i].atom != DW_OP_regx;
    }
    if (!machine.depth || (is_location && !load(&machine)))
        return false;
    struct formula top = machine.stack[machine.depth - 1];
    *recipe = recipe_of(top.base, top.offset, top.loads);
    return top.offset == recipe->offset;
}

/* Leaves `recipe` as it is for a register that the frame has not saved. */
static enum stack_end find_saved(const struct machine *machine, Dwarf_Frame *frame, unsigned number,
                                 struct recipe *recipe)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_register(frame, (int)number, room, &ops, &count) != 0)
        return END_NO_RULE;
    if (!count)
        return ops ? END_COMPLETE : END_NOT_YET;
    if (translate(*machine, ops, count, true, recipe))
        return END_NOT_YET;
    *recipe = recipe_of(CONSTANT, 0, false);
    return END_NO_RULE;
}

struct unwind_rule rule_at_entry(const struct arch *arch)
{
    bool is_linked = has_link_register(arch);
    return (struct unwind_rule){
        .frame_address = recipe_of(BASE_STACK_POINTER, arch->entry_frame_offset, false),
        .code = is_linked ? recipe_of(BASE_EXTRA, 0, false)
                          : recipe_of(BASE_FRAME_ADDRESS, -WORD, true),
        .frame_pointer = recipe_of(BASE_FRAME_POINTER, 0, false),
        .extra = recipe_of(is_linked ? CONSTANT : BASE_EXTRA, 0, false),
    };
}

struct unwind_rule rule_of_frame_chain(const struct arch *arch)
{
    struct unwind_rule rule = rule_at_entry(arch);
    /* Where the way back is kept in the caller's frame, the stack pointers make the chain. */
    if (arch->return_address_offset > 0) {
        rule.frame_address = recipe_of(BASE_STACK_POINTER, 0, true);
        rule.code = recipe_of(BASE_FRAME_ADDRESS, arch->return_address_offset, true);
        return rule;
    }
    rule.frame_address = recipe_of(BASE_FRAME_POINTER, WORD + WORD, false);
    rule.code = recipe_of(BASE_FRAME_POINTER, WORD, true);
    rule.frame_pointer = recipe_of(BASE_FRAME_POINTER, 0, true);
    return rule;
}

struct unwind_rule rule_from_table(const struct arch *arch, Dwarf_Frame *frame, uint64_t address)
{
    struct machine machine = {.arch = arch, .address = address};
    struct unwind_rule rule = rule_at_entry(arch);
    Dwarf_Op *ops;
    size_t count;
    bool is_signal = false;
    int code_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (code_column < 0 || dwarf_frame_cfa(frame, &ops, &count) != 0 ||
        !translate(machine, ops, count, false, &rule.frame_address))
        return (struct unwind_rule){.end = END_NO_RULE};
    rule.is_signal = is_signal;
    rule.end = find_saved(&machine, frame, (unsigned)code_column, &rule.code);
    find_saved(&machine, frame, arch->frame_pointer, &rule.frame_pointer);
    if (is_signal || !has_link_register(arch))
        find_saved(&machine, frame, arch->extra_unwind_register, &rule.extra);
    return rule;
}

/* The runtime fakes calls of these from a signal. Where there is a link register, that leaves the
 * interrupted function's own where no table says. */
static bool is_injected(const struct go_function *function)
{
    return strcmp(function->name, "runtime.sigpanic") == 0 ||
           strcmp(function->name, "runtime.asyncPreempt") == 0;
}

struct unwind_rule rule_of_go_function(const struct arch *arch, const struct go_table *table,
                                       const struct go_function *function, uint64_t address)
{
    int64_t size = go_frame_size(table, function, address);
    if (function->is_outermost)
        return (struct unwind_rule){.end = END_COMPLETE};
    if (size < 0 || function->switches_stacks || (has_link_register(arch) && is_injected(function)))
        return (struct unwind_rule){.end = END_NO_RULE};
    struct unwind_rule rule = rule_at_entry(arch);
    rule.frame_address = recipe_of(BASE_STACK_POINTER, size + arch->entry_frame_offset, false);
    if (has_link_register(arch) && size)
        rule.code = recipe_of(BASE_STACK_POINTER, 0, true);
    rule.is_signal = is_injected(function);
    return rule;
}
