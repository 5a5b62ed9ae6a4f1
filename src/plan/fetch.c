#include "plan/fetch.h"

static void count_operand(struct fetch *node, const struct fetch *operand)
{
    if (!operand)
        return;
    node->nodes += operand->nodes;
    node->temporaries = LARGER(node->temporaries, operand->temporaries);
    node->routines |= operand->routines;
    node->reads_memory |= operand->reads_memory;
    node->is_from_task |= operand->is_from_task;
    node->may_fail |= operand->may_fail;
}

static const struct fetch *make(struct arena *arena, struct fetch node)
{
    node.nodes = 1;
    node.routines = node.op == FETCH_CALL ? 1U << node.routine : 0;
    node.reads_memory =
        node.op == FETCH_LOAD || (node.op == FETCH_CALL && routine_reads_text(node.routine));
    node.is_from_task = node.op == FETCH_FACT && node.number == FACT_TASK;
    node.may_fail = node.op == FETCH_LOAD || node.op == FETCH_UNAVAILABLE ||
                    node.op == FETCH_BELOW || node.op == FETCH_AT_ENTRY ||
                    node.op == FETCH_DURATION || node.op == FETCH_CALL || node.op == FETCH_MARK ||
                    (fetch_op_divides(node.op) && node.right->op != FETCH_CONSTANT);
    count_operand(&node, node.condition);
    count_operand(&node, node.left);
    count_operand(&node, node.right);
    for (size_t i = 0; i < node.case_count; i++) {
        node.nodes++;
        count_operand(&node, node.cases[i].value);
    }
    if (node.left && node.right && !node.condition &&
        node.left->temporaries == node.right->temporaries)
        node.temporaries++;
    node.is_from_task &= node.op != FETCH_MARK;
    if (node.nodes > FETCH_MOST_NODES)
        return fetch_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    return arena_copy(arena, &node, sizeof node);
}

const struct fetch *fetch_unavailable(struct arena *arena, enum value_status status)
{
    return make(arena, (struct fetch){.op = FETCH_UNAVAILABLE, .status = status});
}

const struct fetch *fetch_constant(struct arena *arena, uint64_t number)
{
    return make(arena, (struct fetch){.op = FETCH_CONSTANT, .number = number});
}

const struct fetch *fetch_register(struct arena *arena, unsigned number)
{
    return make(arena, (struct fetch){.op = FETCH_REGISTER, .number = number});
}

const struct fetch *fetch_record(struct arena *arena)
{
    return make(arena, (struct fetch){.op = FETCH_RECORD});
}

const struct fetch *fetch_at_entry(struct arena *arena, const struct fetch *value)
{
    if (value->op == FETCH_UNAVAILABLE || value->op == FETCH_CONSTANT)
        return value;
    return make(arena, (struct fetch){.op = FETCH_AT_ENTRY, .left = value});
}

const struct fetch *fetch_duration(struct arena *arena)
{
    return make(arena, (struct fetch){.op = FETCH_DURATION});
}

const struct fetch *fetch_fact(struct arena *arena, enum hit_fact fact)
{
    return make(arena, (struct fetch){.op = FETCH_FACT, .number = fact});
}

const struct fetch *fetch_pid_number(struct arena *arena, const struct fetch *pid, uint64_t layout)
{
    return make(arena, (struct fetch){.op = FETCH_PID_NUMBER, .number = layout, .left = pid});
}

const struct fetch *fetch_call(struct arena *arena, struct fetch call)
{
    const struct fetch *operands[] = {call.left, call.right, call.condition};
    for (size_t i = 0; i < ARRAY_LENGTH(operands); i++) {
        if (operands[i] && operands[i]->op == FETCH_UNAVAILABLE)
            return operands[i];
    }
    call.op = FETCH_CALL;
    return make(arena, call);
}

const struct fetch *fetch_mark(struct arena *arena, uint64_t index, unsigned use,
                               const struct fetch *key)
{
    return make(arena, (struct fetch){.op = FETCH_MARK, .number = index, .bits = use, .left = key});
}

const struct fetch *fetch_link_address(struct arena *arena, uint64_t address)
{
    const struct fetch *bias = make(arena, (struct fetch){.op = FETCH_LOAD_BIAS});
    return fetch_with_constant(arena, FETCH_ADD, bias, address);
}

const struct fetch *fetch_load(struct arena *arena, const struct fetch *address, unsigned size,
                               enum address_space space)
{
    if (address->op == FETCH_UNAVAILABLE)
        return address;
    return make(
        arena, (struct fetch){.op = FETCH_LOAD, .bits = 8 * size, .space = space, .left = address});
}

const struct fetch *fetch_extend(struct arena *arena, const struct fetch *value, unsigned bits,
                                 bool is_signed)
{
    if (value->op == FETCH_UNAVAILABLE || bits >= 64)
        return value;
    if (value->op == FETCH_CONSTANT)
        return fetch_constant(arena, extend_bits(value->number, bits, is_signed));
    bool has_zeros_above = value->op == FETCH_LOAD || value->op == FETCH_ZERO_EXTEND;
    if (has_zeros_above && (is_signed ? value->bits < bits : value->bits <= bits))
        return value;
    bool is_extended = is_signed && value->op == FETCH_SIGN_EXTEND && value->bits <= bits;
    if (is_extended || (fetch_op_compares(value->op) && bits > 1))
        return value;
    return make(arena, (struct fetch){.op = is_signed ? FETCH_SIGN_EXTEND : FETCH_ZERO_EXTEND,
                                      .bits = bits,
                                      .left = value});
}

/* Shift counts wrap at 64, as they do in BPF. */
static uint64_t compute(enum fetch_op op, uint64_t left, uint64_t right)
{
    switch (op) {
    case FETCH_ADD:
        return left + right;
    case FETCH_SUBTRACT:
        return left - right;
    case FETCH_MULTIPLY:
        return left * right;
    case FETCH_AND:
        return left & right;
    case FETCH_OR:
        return left | right;
    case FETCH_XOR:
        return left ^ right;
    case FETCH_SHIFT_LEFT:
        return left << right % 64;
    case FETCH_SHIFT_RIGHT:
        return left >> right % 64;
    case FETCH_SHIFT_RIGHT_SIGNED:
        return extend_bits(left >> right % 64, 64 - right % 64, true);
    case FETCH_DIVIDE:
        return left / right;
    case FETCH_DIVIDE_SIGNED: /* the processor traps on the least number over -1 */
        return right == UINT64_MAX ? -left : (uint64_t)((int64_t)left / (int64_t)right);
    case FETCH_REMAINDER:
        return left % right;
    case FETCH_REMAINDER_SIGNED:
        return right == UINT64_MAX ? 0 : (uint64_t)((int64_t)left % (int64_t)right);
    case FETCH_EQUAL:
        return left == right;
    case FETCH_NOT_EQUAL:
        return left != right;
    case FETCH_LESS:
        return (int64_t)left < (int64_t)right;
    case FETCH_LESS_UNSIGNED:
        return left < right;
    case FETCH_LESS_OR_EQUAL_UNSIGNED:
        return left <= right;
    default:
        return (int64_t)left <= (int64_t)right;
    }
}

static bool changes_nothing(enum fetch_op op, uint64_t right)
{
    switch (op) {
    case FETCH_ADD:
    case FETCH_OR:
    case FETCH_XOR:
    case FETCH_SHIFT_LEFT:
    case FETCH_SHIFT_RIGHT:
    case FETCH_SHIFT_RIGHT_SIGNED:
        return right == 0;
    case FETCH_MULTIPLY:
    case FETCH_DIVIDE:
    case FETCH_DIVIDE_SIGNED:
        return right == 1;
    default:
        return false;
    }
}

const struct fetch *fetch_binary(struct arena *arena, enum fetch_op op, const struct fetch *left,
                                 const struct fetch *right)
{
    if (left->op == FETCH_UNAVAILABLE)
        return left;
    if (right->op == FETCH_UNAVAILABLE)
        return right;
    if (right->op == FETCH_CONSTANT) {
        if (fetch_op_divides(op) && right->number == 0)
            return fetch_unavailable(arena, STATUS_DIVISION_BY_ZERO);
        if (left->op == FETCH_CONSTANT)
            return fetch_constant(arena, compute(op, left->number, right->number));
        if (op == FETCH_SUBTRACT)
            return fetch_with_constant(arena, FETCH_ADD, left, -right->number);
        if (changes_nothing(op, right->number))
            return left;
        if (op == FETCH_ADD && left->op == FETCH_ADD && left->right->op == FETCH_CONSTANT)
            return fetch_with_constant(arena, op, left->left, left->right->number + right->number);
    }
    return make(arena, (struct fetch){.op = op, .left = left, .right = right});
}

const struct fetch *fetch_with_constant(struct arena *arena, enum fetch_op op,
                                        const struct fetch *left, uint64_t right)
{
    return fetch_binary(arena, op, left, fetch_constant(arena, right));
}

const struct fetch *fetch_below(struct arena *arena, const struct fetch *value, uint64_t limit,
                                enum value_status failure)
{
    if (value->op == FETCH_CONSTANT && value->number >= limit)
        return fetch_unavailable(arena, failure);
    if (value->op == FETCH_CONSTANT || value->op == FETCH_UNAVAILABLE)
        return value;
    return make(arena, (struct fetch){
                           .op = FETCH_BELOW, .failure = failure, .number = limit, .left = value});
}

const struct fetch *fetch_select(struct arena *arena, const struct fetch *condition,
                                 const struct fetch *if_true, const struct fetch *if_false)
{
    if (condition->op == FETCH_UNAVAILABLE)
        return condition;
    if (condition->op == FETCH_CONSTANT)
        return condition->number ? if_true : if_false;
    if (fetch_equal(if_true, if_false) &&
        (!condition->may_fail || if_true->op == FETCH_UNAVAILABLE))
        return if_true;
    return make(
        arena, (struct fetch){
                   .op = FETCH_SELECT, .condition = condition, .left = if_true, .right = if_false});
}

const struct fetch *fetch_switch(struct arena *arena, const struct fetch *key,
                                 const struct fetch_case *cases, size_t count,
                                 const struct fetch *otherwise)
{
    bool all_alike = true;
    for (size_t i = 0; i < count; i++) {
        if (key->op == FETCH_CONSTANT && key->number == cases[i].number)
            return cases[i].value;
        all_alike = all_alike && fetch_equal(cases[i].value, otherwise);
    }
    if (all_alike || key->op == FETCH_CONSTANT || key->op == FETCH_UNAVAILABLE)
        return fetch_select(arena, key, otherwise, otherwise);
    return make(arena, (struct fetch){.op = FETCH_SWITCH,
                                      .condition = key,
                                      .cases = arena_copy(arena, cases, count * sizeof *cases),
                                      .case_count = count,
                                      .right = otherwise});
}

const struct fetch *fetch_split_offset(const struct fetch *address, uint64_t *offset)
{
    bool has_offset = address->op == FETCH_ADD && address->right->op == FETCH_CONSTANT;
    *offset = has_offset ? address->right->number : 0;
    return has_offset ? address->left : address;
}

static bool have_same_cases(const struct fetch *a, const struct fetch *b)
{
    for (size_t i = 0; i < a->case_count && i < b->case_count; i++) {
        if (a->cases[i].number != b->cases[i].number ||
            !fetch_equal(a->cases[i].value, b->cases[i].value))
            return false;
    }
    return a->case_count == b->case_count;
}

bool fetch_equal(const struct fetch *a, const struct fetch *b)
{
    if (!a || !b || a == b)
        return a == b;
    return a->op == b->op && a->status == b->status && a->failure == b->failure &&
           a->routine == b->routine && a->number == b->number && a->bits == b->bits &&
           a->space == b->space && fetch_equal(a->left, b->left) &&
           fetch_equal(a->right, b->right) && fetch_equal(a->condition, b->condition) &&
           have_same_cases(a, b);
}

bool fetch_has_status(const struct fetch *fetch, enum value_status status)
{
    return fetch &&
           (fetch->status == status || fetch_has_status(fetch->condition, status) ||
            fetch_has_status(fetch->left, status) || fetch_has_status(fetch->right, status));
}

const char *status_text(enum value_status status)
{
    switch (status) {
    case STATUS_OK:
        return "readable";
    case STATUS_NULL_POINTER:
        return "null pointer";
    case STATUS_BAD_ADDRESS:
        return "bad address";
    case STATUS_PAGE_NOT_PRESENT:
        return "page not present";
    case STATUS_DIVISION_BY_ZERO:
        return "division by zero";
    case STATUS_INDEX_OUT_OF_RANGE:
        return "index out of range";
    case STATUS_SHIFT_OUT_OF_RANGE:
        return "shift out of range";
    case STATUS_NEGATIVE_LENGTH:
        return "negative length";
    case STATUS_ENTRY_NOT_SEEN:
        return "entry not seen";
    case STATUS_DIVERTED:
        return "replaced by a kretprobe";
    case STATUS_OTHER_VARIANT:
        return "another variant";
    case STATUS_NO_ROOM:
        return "no room";
    case STATUS_OPTIMIZED_OUT:
        return "optimized out";
    case STATUS_FLOAT_REGISTER:
        return "in a float register";
    case STATUS_NOT_STORED_YET:
        return "not stored yet";
    case STATUS_UNSUPPORTED_LOCATION:
        return "unsupported location";
    case STATUS_UNSUPPORTED_TYPE:
        return "unsupported type";
    case STATUS_THREAD_LOCAL:
        return "thread-local";
    case STATUS_UNKNOWN_SYMBOL:
        return "unknown symbol";
    case STATUS_DAMAGED_DWARF:
        return "damaged debug information";
    case STATUS_NOT_AT_THIS_SITE:
        return "not at this site";
    case STATUS_TOO_LARGE:
        return "too large";
    case STATUS_INCOMPLETE_TYPE:
        return "incomplete type";
    }
    return "unreadable";
}
