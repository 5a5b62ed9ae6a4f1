#include "resolve/dwarf_stack.h"

#include <dwarf.h>

#include "image/die.h"

#define SIGN_BIT (UINT64_C(1) << 63)

void dwarf_stack_init(struct dwarf_stack *stack, struct arena *arena, enum address_space space)
{
    *stack = (struct dwarf_stack){.arena = arena, .space = space};
}

void dwarf_stack_fail(struct dwarf_stack *stack, enum value_status status)
{
    if (stack->failure == STATUS_OK)
        stack->failure = status;
}

/* Entries are kept extended to 64 bits, as their type says. */
static void push_as(struct dwarf_stack *stack, const struct fetch *fetch,
                    struct dwarf_stack_entry type)
{
    if (fetch->op == FETCH_UNAVAILABLE)
        dwarf_stack_fail(stack, fetch->status);
    if (stack->depth == DWARF_STACK_DEPTH) {
        dwarf_stack_fail(stack, STATUS_UNSUPPORTED_LOCATION);
        return;
    }
    type.fetch = fetch_extend(stack->arena, fetch, type.bits, !type.is_unsigned);
    stack->entries[stack->depth++] = type;
}

void dwarf_stack_push(struct dwarf_stack *stack, const struct fetch *fetch)
{
    push_as(stack, fetch, (struct dwarf_stack_entry){.bits = 64});
}

static struct dwarf_stack_entry peek(struct dwarf_stack *stack, uint64_t below_top)
{
    if (below_top < stack->depth)
        return stack->entries[stack->depth - 1 - below_top];
    dwarf_stack_fail(stack, STATUS_UNSUPPORTED_LOCATION);
    return (struct dwarf_stack_entry){.fetch = fetch_constant(stack->arena, 0), .bits = 64};
}

static struct dwarf_stack_entry pop(struct dwarf_stack *stack)
{
    struct dwarf_stack_entry top = peek(stack, 0);
    stack->depth -= stack->depth > 0;
    return top;
}

static void push_copy(struct dwarf_stack *stack, uint64_t below_top)
{
    struct dwarf_stack_entry entry = peek(stack, below_top);
    push_as(stack, entry.fetch, entry);
}

/* Moves the top entry down, under the next `count`. */
static void sink_top(struct dwarf_stack *stack, size_t count)
{
    peek(stack, count);
    for (size_t i = 1; i <= count && i < stack->depth; i++) {
        struct dwarf_stack_entry *upper = &stack->entries[stack->depth - i];
        struct dwarf_stack_entry lower = upper[-1];
        upper[-1] = *upper;
        *upper = lower;
    }
}

static void apply_constant(struct dwarf_stack *stack, enum fetch_op op, uint64_t constant)
{
    struct dwarf_stack_entry top = pop(stack);
    push_as(stack, fetch_with_constant(stack->arena, op, top.fetch, constant), top);
}

static void apply_binary(struct dwarf_stack *stack, enum fetch_op op)
{
    struct dwarf_stack_entry right = pop(stack);
    struct dwarf_stack_entry left = pop(stack);
    const struct fetch *operand = left.fetch;
    if (op == FETCH_SHIFT_RIGHT || op == FETCH_SHIFT_RIGHT_SIGNED)
        operand = fetch_extend(stack->arena, operand, left.bits, op == FETCH_SHIFT_RIGHT_SIGNED);
    push_as(stack, fetch_binary(stack->arena, op, operand, right.fetch), left);
}

static void compare(struct dwarf_stack *stack, enum fetch_op op, bool reversed)
{
    if (reversed)
        sink_top(stack, 1);
    struct dwarf_stack_entry right = pop(stack);
    struct dwarf_stack_entry left = pop(stack);
    /* Flipping the sign bits makes a signed comparison order unsigned numbers. */
    uint64_t flip = left.is_unsigned && left.bits == 64 ? SIGN_BIT : 0;
    dwarf_stack_push(stack,
                     fetch_binary(stack->arena, op,
                                  fetch_with_constant(stack->arena, FETCH_XOR, left.fetch, flip),
                                  fetch_with_constant(stack->arena, FETCH_XOR, right.fetch, flip)));
}

static void dereference(struct dwarf_stack *stack, uint64_t size)
{
    if (size == 0 || size > sizeof(uint64_t)) {
        dwarf_stack_fail(stack, STATUS_UNSUPPORTED_LOCATION);
        return;
    }
    dwarf_stack_push(stack,
                     fetch_load(stack->arena, pop(stack).fetch, (unsigned)size, stack->space));
}

static void convert(struct dwarf_stack *stack, Dwarf_Attribute *attribute, const Dwarf_Op *op)
{
    struct dwarf_stack_entry type = {.bits = 64};
    if (op->number) {
        Dwarf_Die die = {0};
        uint64_t encoding = 0;
        uint64_t size = 0;
        if (dwarf_getlocation_die(attribute, op, &die) == 0) {
            encoding = die_number(&die, DW_AT_encoding, 0);
            size = die_number(&die, DW_AT_byte_size, 0);
        }
        type.is_unsigned = encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char;
        bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
        if (size == 0 || size > sizeof(uint64_t) || !(is_signed || type.is_unsigned)) {
            dwarf_stack_fail(stack, STATUS_UNSUPPORTED_LOCATION);
            return;
        }
        type.bits = 8 * (unsigned)size;
    }
    push_as(stack, pop(stack).fetch, type);
}

static bool apply_arithmetic(struct dwarf_stack *stack, unsigned atom)
{
    static const struct {
        unsigned atom;
        enum fetch_op op;
    } operations[] = {
        {DW_OP_plus, FETCH_ADD},
        {DW_OP_minus, FETCH_SUBTRACT},
        {DW_OP_mul, FETCH_MULTIPLY},
        {DW_OP_and, FETCH_AND},
        {DW_OP_or, FETCH_OR},
        {DW_OP_xor, FETCH_XOR},
        {DW_OP_shl, FETCH_SHIFT_LEFT},
        {DW_OP_shr, FETCH_SHIFT_RIGHT},
        {DW_OP_shra, FETCH_SHIFT_RIGHT_SIGNED},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(operations); i++) {
        if (operations[i].atom == atom) {
            apply_binary(stack, operations[i].op);
            return true;
        }
    }
    return false;
}

static bool push_literal(struct dwarf_stack *stack, const Dwarf_Op *op)
{
    /* libdw has already sign-extended the signed forms. */
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        dwarf_stack_push(stack, fetch_constant(stack->arena, op->number));
    else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        dwarf_stack_push(stack, fetch_constant(stack->arena, (uint64_t)op->atom - DW_OP_lit0));
    else
        return false;
    return true;
}

void dwarf_stack_apply(struct dwarf_stack *stack, Dwarf_Attribute *attribute, const Dwarf_Op *op)
{
    if (push_literal(stack, op) || apply_arithmetic(stack, op->atom))
        return;
    switch (op->atom) {
    case DW_OP_nop:
        break;
    case DW_OP_dup:
    case DW_OP_over:
        push_copy(stack, op->atom == DW_OP_over);
        break;
    case DW_OP_pick:
        push_copy(stack, op->number);
        break;
    case DW_OP_drop:
        pop(stack);
        break;
    case DW_OP_swap:
    case DW_OP_rot:
        sink_top(stack, op->atom == DW_OP_swap ? 1 : 2);
        break;
    case DW_OP_deref:
    case DW_OP_deref_size:
        dereference(stack, op->atom == DW_OP_deref ? sizeof(uint64_t) : op->number);
        break;
    case DW_OP_plus_uconst:
        apply_constant(stack, FETCH_ADD, op->number);
        break;
    case DW_OP_neg:
    case DW_OP_not:
        apply_constant(stack, op->atom == DW_OP_neg ? FETCH_MULTIPLY : FETCH_XOR, UINT64_MAX);
        break;
    case DW_OP_eq:
    case DW_OP_ne:
        compare(stack, op->atom == DW_OP_eq ? FETCH_EQUAL : FETCH_NOT_EQUAL, false);
        break;
    case DW_OP_lt:
    case DW_OP_gt:
        compare(stack, FETCH_LESS, op->atom == DW_OP_gt);
        break;
    case DW_OP_le:
    case DW_OP_ge:
        compare(stack, FETCH_LESS_OR_EQUAL, op->atom == DW_OP_ge);
        break;
    case DW_OP_convert:
    case DW_OP_GNU_convert:
        convert(stack, attribute, op);
        break;
    default:
        dwarf_stack_fail(stack, STATUS_UNSUPPORTED_LOCATION);
    }
}

const struct fetch *dwarf_stack_result(const struct dwarf_stack *stack)
{
    if (stack->failure != STATUS_OK)
        return fetch_unavailable(stack->arena, stack->failure);
    if (stack->depth == 0)
        return fetch_unavailable(stack->arena, STATUS_OPTIMIZED_OUT);
    return stack->entries[stack->depth - 1].fetch;
}
