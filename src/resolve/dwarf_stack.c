#include "resolve/dwarf_stack.h"

#include <dwarf.h>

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
    type.fetch = fetch_extend(stack->arena, fetch, type.bits, type.kind == NUMBER_SIGNED);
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

static struct dwarf_stack_entry pop_integer(struct dwarf_stack *stack)
{
    struct dwarf_stack_entry top = pop(stack);
    if (top.kind == NUMBER_FLOAT)
        dwarf_stack_fail(stack, STATUS_UNSUPPORTED_LOCATION);
    return top;
}

const struct fetch *dwarf_stack_pop(struct dwarf_stack *stack)
{
    return pop_integer(stack).fetch;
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
    struct dwarf_stack_entry top = pop_integer(stack);
    push_as(stack, fetch_with_constant(stack->arena, op, top.fetch, constant), top);
}

static void apply_binary(struct dwarf_stack *stack, enum fetch_op op)
{
    struct dwarf_stack_entry right = pop_integer(stack);
    struct dwarf_stack_entry left = pop_integer(stack);
    push_as(stack, fetch_binary(stack->arena, op, left.fetch, right.fetch), left);
}

static void assume_int(struct dwarf_stack *stack, size_t below_top, bool is_signed)
{
    if (!stack->assumes_int || below_top >= stack->depth ||
        peek(stack, below_top).kind != NUMBER_GENERIC)
        return;
    const struct fetch **operand = &stack->entries[stack->depth - 1 - below_top].fetch;
    /* LLVM computes on a char or a short too, once it has masked the register. */
    uint64_t mask = stack->from_llvm && (*operand)->op == FETCH_AND ? (*operand)->right->number : 0;
    *operand = fetch_extend(stack->arena, *operand,
                            mask == UINT8_MAX    ? 8
                            : mask == UINT16_MAX ? 16
                                                 : 32,
                            is_signed);
    stack->has_assumed_int = true;
}

/* BPF takes a count modulo 64. In DWARF, a large one shifts everything out. */
static void shift(struct dwarf_stack *stack, enum fetch_op op)
{
    struct arena *arena = stack->arena;
    const struct fetch *count = dwarf_stack_pop(stack);
    if (op != FETCH_SHIFT_LEFT && (count->op != FETCH_CONSTANT || count->number < 32))
        assume_int(stack, 0, op == FETCH_SHIFT_RIGHT_SIGNED);
    struct dwarf_stack_entry left = pop_integer(stack);
    const struct fetch *operand = left.fetch;
    if (op != FETCH_SHIFT_LEFT)
        operand = fetch_extend(arena, operand, left.bits, op == FETCH_SHIFT_RIGHT_SIGNED);
    const struct fetch *emptied = op == FETCH_SHIFT_RIGHT_SIGNED
                                      ? fetch_with_constant(arena, op, operand, 63)
                                      : fetch_constant(arena, 0);
    push_as(stack,
            fetch_select(arena, fetch_with_constant(arena, FETCH_LESS_UNSIGNED, count, 64),
                         fetch_binary(arena, op, operand, count), emptied),
            left);
}

static void divide(struct dwarf_stack *stack, bool wants_remainder)
{
    enum dwarf_number_kind kind = peek(stack, 1).kind;
    if (kind == NUMBER_GENERIC)
        kind = wants_remainder && !stack->from_llvm ? NUMBER_UNSIGNED : NUMBER_SIGNED;
    assume_int(stack, 0, kind == NUMBER_SIGNED);
    assume_int(stack, 1, kind == NUMBER_SIGNED);
    if (wants_remainder)
        apply_binary(stack, kind == NUMBER_SIGNED ? FETCH_REMAINDER_SIGNED : FETCH_REMAINDER);
    else
        apply_binary(stack, kind == NUMBER_UNSIGNED ? FETCH_DIVIDE : FETCH_DIVIDE_SIGNED);
}

static void take_magnitude(struct dwarf_stack *stack)
{
    struct arena *arena = stack->arena;
    assume_int(stack, 0, true);
    struct dwarf_stack_entry top = pop_integer(stack);
    if (top.kind != NUMBER_UNSIGNED)
        top.fetch = fetch_select(arena, fetch_with_constant(arena, FETCH_LESS, top.fetch, 0),
                                 fetch_with_constant(arena, FETCH_MULTIPLY, top.fetch, UINT64_MAX),
                                 top.fetch);
    push_as(stack, top.fetch, top);
}

static void compare(struct dwarf_stack *stack, enum fetch_op op, bool reversed)
{
    if (reversed)
        sink_top(stack, 1);
    struct dwarf_stack_entry right = pop_integer(stack);
    struct dwarf_stack_entry left = pop_integer(stack);
    if (left.kind == NUMBER_UNSIGNED && (op == FETCH_LESS || op == FETCH_LESS_OR_EQUAL))
        op = op == FETCH_LESS ? FETCH_LESS_UNSIGNED : FETCH_LESS_OR_EQUAL_UNSIGNED;
    dwarf_stack_push(stack, fetch_binary(stack->arena, op, left.fetch, right.fetch));
}

static const struct fetch *dereference(struct dwarf_stack *stack, uint64_t size)
{
    if (size == 0 || size > sizeof(uint64_t))
        return fetch_unavailable(stack->arena, STATUS_UNSUPPORTED_LOCATION);
    return fetch_load(stack->arena, dwarf_stack_pop(stack), (unsigned)size, stack->space);
}

static struct dwarf_stack_entry named_type(struct dwarf_stack *stack, Dwarf_Attribute *attribute,
                                           const Dwarf_Op *op)
{
    struct dwarf_stack_entry type = {.bits = 64};
    if (!dwarf_operand_type(attribute, op, &type.kind, &type.bits))
        dwarf_stack_fail(stack, STATUS_UNSUPPORTED_LOCATION);
    return type;
}

void dwarf_stack_push_typed(struct dwarf_stack *stack, const struct fetch *fetch,
                            Dwarf_Attribute *attribute, const Dwarf_Op *op)
{
    if (fetch->op == FETCH_UNAVAILABLE)
        dwarf_stack_fail(stack, fetch->status);
    push_as(stack, fetch, named_type(stack, attribute, op));
}

static void change_type(struct dwarf_stack *stack, Dwarf_Attribute *attribute, const Dwarf_Op *op,
                        bool keeps_bits)
{
    struct dwarf_stack_entry from = pop(stack);
    struct dwarf_stack_entry to =
        op->number ? named_type(stack, attribute, op) : (struct dwarf_stack_entry){.bits = 64};
    bool has_float = from.kind == NUMBER_FLOAT || to.kind == NUMBER_FLOAT;
    if (!keeps_bits && has_float && (from.kind != to.kind || from.bits != to.bits))
        dwarf_stack_fail(stack, STATUS_UNSUPPORTED_LOCATION);
    push_as(stack, from.fetch, to);
}

static bool apply_typed(struct dwarf_stack *stack, Dwarf_Attribute *attribute, const Dwarf_Op *op)
{
    switch (op->atom) {
    case DW_OP_convert:
    case DW_OP_GNU_convert:
        change_type(stack, attribute, op, false);
        return true;
    case DW_OP_reinterpret:
    case DW_OP_GNU_reinterpret:
        change_type(stack, attribute, op, true);
        return true;
    case DW_OP_const_type:
    case DW_OP_GNU_const_type:
        dwarf_stack_push_typed(stack, dwarf_operand_constant(stack->arena, attribute, op),
                               attribute, op);
        return true;
    case DW_OP_deref_type:
    case DW_OP_GNU_deref_type:
        dwarf_stack_push_typed(stack, dereference(stack, op->number), attribute, op);
        return true;
    default:
        return false;
    }
}

static bool apply_arithmetic(struct dwarf_stack *stack, unsigned atom)
{
    static const struct {
        unsigned atom;
        enum fetch_op op;
    } operations[] = {
        {DW_OP_plus, FETCH_ADD}, {DW_OP_minus, FETCH_SUBTRACT}, {DW_OP_mul, FETCH_MULTIPLY},
        {DW_OP_and, FETCH_AND},  {DW_OP_or, FETCH_OR},          {DW_OP_xor, FETCH_XOR},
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
    if (push_literal(stack, op) || apply_arithmetic(stack, op->atom) ||
        apply_typed(stack, attribute, op))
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
        dwarf_stack_push(
            stack, dereference(stack, op->atom == DW_OP_deref ? sizeof(uint64_t) : op->number));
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
    case DW_OP_shl:
        shift(stack, FETCH_SHIFT_LEFT);
        break;
    case DW_OP_shr:
    case DW_OP_shra:
        shift(stack, op->atom == DW_OP_shr ? FETCH_SHIFT_RIGHT : FETCH_SHIFT_RIGHT_SIGNED);
        break;
    case DW_OP_div:
    case DW_OP_mod:
        divide(stack, op->atom == DW_OP_mod);
        break;
    case DW_OP_abs:
        take_magnitude(stack);
        break;
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        dwarf_stack_push(stack, dwarf_operand_constant(stack->arena, attribute, op));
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
