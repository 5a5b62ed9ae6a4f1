#include "resolve/arithmetic.h"

#include "resolve/conversion.h"

/* One operator and its two operands, which are scalars. */
struct binary {
    struct arena *arena;
    const struct expr *expr;
    struct operand left;
    struct operand right;
};

static bool is_pointer(struct operand operand)
{
    return operand.type->kind == TYPE_POINTER;
}

static struct operand truth_value(struct arena *arena, const struct fetch *zero_or_one)
{
    return operand_of_number(arena, type_built_in(arena, "int"), zero_or_one);
}

static const struct fetch *truth_of(struct arena *arena, struct operand operand)
{
    const struct fetch *number = operand_number(arena, operand);
    return fetch_op_compares(number->op) ? number
                                         : fetch_with_constant(arena, FETCH_NOT_EQUAL, number, 0);
}

static struct error *refuse_pointer(const struct expr *operation, const struct expr *expr,
                                    struct operand pointer)
{
    return error_hint(operand_wrong_type(expr, pointer, "this operator does not apply"),
                      "to use '%.*s' on the address, cast it: (u64)%.*s",
                      SPAN_TEXT(operation->name_span), SPAN_TEXT(expr->span));
}

struct error *arithmetic_unary(const struct evaluation *evaluation, const struct expr *expr,
                               struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    TRY(convert_to_scalar(evaluation, expr->operand, operand));
    const struct fetch *number = operand_number(arena, *operand);
    if (expr->operation == OPERATION_NOT) {
        *operand = truth_value(arena, fetch_with_constant(arena, FETCH_EQUAL, number, 0));
        return NULL;
    }
    if (is_pointer(*operand))
        return refuse_pointer(expr, expr->operand, *operand);
    if (expr->operation == OPERATION_NEGATE)
        number = fetch_binary(arena, FETCH_SUBTRACT, fetch_constant(arena, 0), number);
    else if (expr->operation == OPERATION_COMPLEMENT)
        number = fetch_with_constant(arena, FETCH_XOR, number, UINT64_MAX);
    operand->place = place_of_value(arena, number);
    operand->is_raw_memory = operand->is_result = false;
    operand->shown = NULL;
    return NULL;
}

static enum fetch_op fetch_op_for(enum operation operation, bool is_signed)
{
    static const enum fetch_op ops[][2] = {
        [OPERATION_MULTIPLY] = {FETCH_MULTIPLY, FETCH_MULTIPLY},
        [OPERATION_DIVIDE] = {FETCH_DIVIDE, FETCH_DIVIDE_SIGNED},
        [OPERATION_REMAINDER] = {FETCH_REMAINDER, FETCH_REMAINDER_SIGNED},
        [OPERATION_ADD] = {FETCH_ADD, FETCH_ADD},
        [OPERATION_SUBTRACT] = {FETCH_SUBTRACT, FETCH_SUBTRACT},
        [OPERATION_SHIFT_LEFT] = {FETCH_SHIFT_LEFT, FETCH_SHIFT_LEFT},
        [OPERATION_SHIFT_RIGHT] = {FETCH_SHIFT_RIGHT, FETCH_SHIFT_RIGHT_SIGNED},
        [OPERATION_LESS] = {FETCH_LESS_UNSIGNED, FETCH_LESS},
        [OPERATION_LESS_OR_EQUAL] = {FETCH_LESS_OR_EQUAL_UNSIGNED, FETCH_LESS_OR_EQUAL},
        /* With the operands swapped. */
        [OPERATION_GREATER] = {FETCH_LESS_UNSIGNED, FETCH_LESS},
        [OPERATION_GREATER_OR_EQUAL] = {FETCH_LESS_OR_EQUAL_UNSIGNED, FETCH_LESS_OR_EQUAL},
        [OPERATION_EQUAL] = {FETCH_EQUAL, FETCH_EQUAL},
        [OPERATION_NOT_EQUAL] = {FETCH_NOT_EQUAL, FETCH_NOT_EQUAL},
        [OPERATION_BIT_AND] = {FETCH_AND, FETCH_AND},
        [OPERATION_BIT_XOR] = {FETCH_XOR, FETCH_XOR},
        [OPERATION_BIT_OR] = {FETCH_OR, FETCH_OR},
    };
    return ops[operation][is_signed];
}

static const struct fetch *number_as(struct arena *arena, struct operand operand, struct type *type)
{
    return operand_number(arena, convert(arena, operand, type));
}

/* Whether it is known not to be negative, and to fit in an int. */
static bool is_small_constant(struct arena *arena, struct operand operand)
{
    const struct fetch *number = operand_number(arena, operand);
    return !operand.is_untyped && number->op == FETCH_CONSTANT && number->number <= INT32_MAX;
}

static bool is_negative_constant(struct arena *arena, struct operand operand)
{
    const struct fetch *number = operand_number(arena, operand);
    return operand.type->is_signed && number->op == FETCH_CONSTANT && (int64_t)number->number < 0;
}

static struct error *require_type(const struct binary *binary, const struct expr *expr,
                                  struct operand operand, struct operand other)
{
    if (!operand.is_untyped ||
        (binary->expr->operation >= OPERATION_EQUAL && !is_negative_constant(binary->arena, other)))
        return NULL;
    return error_hint(operand_wrong_type(expr, operand, "its size and sign are not known"),
                      "give it one, as in %.*s:s32 or :u64; an int -1 would pass as 4294967295",
                      SPAN_TEXT(expr->span));
}

static struct error *compare(const struct binary *binary, struct operand *result)
{
    struct arena *arena = binary->arena;
    const struct expr *expr = binary->expr;
    TRY(require_type(binary, expr->operand, binary->left, binary->right));
    TRY(require_type(binary, expr->right, binary->right, binary->left));
    struct type *type = common_type(binary->left.type, binary->right.type);
    const struct fetch *left = number_as(arena, binary->left, type);
    const struct fetch *right = number_as(arena, binary->right, type);
    bool swaps =
        expr->operation == OPERATION_GREATER || expr->operation == OPERATION_GREATER_OR_EQUAL;
    *result = truth_value(arena, fetch_binary(arena, fetch_op_for(expr->operation, type->is_signed),
                                              swaps ? right : left, swaps ? left : right));
    return NULL;
}

/* As in GNU C, a pointer to void or to a function moves by bytes. */
static struct error *stride_of(const struct expr *expr, struct operand pointer, uint64_t *stride)
{
    struct type *target = pointer.type->target;
    TRY(type_complete_at(target, expr->span));
    *stride = target->kind == TYPE_VOID || target->kind == TYPE_FUNCTION ? 1 : target->size;
    return *stride ? NULL
                   : operand_wrong_type(expr, pointer, "the size of its elements is not known");
}

static struct error *subtract_pointers(const struct binary *binary, uint64_t stride,
                                       struct operand *result)
{
    struct arena *arena = binary->arena;
    uint64_t right_stride;
    TRY(stride_of(binary->expr->right, binary->right, &right_stride));
    if (stride != right_stride)
        return error_hint(error_at(ERROR_FAILED, binary->expr->span,
                                   "'%s' and '%s' point to things of different sizes",
                                   binary->left.type->name, binary->right.type->name),
                          "for the distance in bytes, cast both to (void *)");
    const struct fetch *bytes =
        fetch_binary(arena, FETCH_SUBTRACT, operand_number(arena, binary->left),
                     operand_number(arena, binary->right));
    *result = operand_of_number(arena, type_built_in(arena, "long"),
                                fetch_with_constant(arena, FETCH_DIVIDE_SIGNED, bytes, stride));
    return NULL;
}

static struct error *compute_with_pointer(const struct binary *binary, struct operand *result)
{
    struct arena *arena = binary->arena;
    const struct expr *expr = binary->expr;
    bool on_left = is_pointer(binary->left);
    struct operand pointer = on_left ? binary->left : binary->right;
    struct operand other = on_left ? binary->right : binary->left;
    const struct expr *pointer_expr = on_left ? expr->operand : expr->right;
    if (!(expr->operation == OPERATION_ADD && !is_pointer(other)) &&
        !(expr->operation == OPERATION_SUBTRACT && on_left))
        return refuse_pointer(expr, pointer_expr, pointer);
    uint64_t stride;
    TRY(stride_of(pointer_expr, pointer, &stride));
    if (is_pointer(other))
        return subtract_pointers(binary, stride, result);
    const struct fetch *bytes =
        fetch_with_constant(arena, FETCH_MULTIPLY, operand_number(arena, other), stride);
    *result = operand_of_number(arena, pointer.type,
                                fetch_binary(arena, fetch_op_for(expr->operation, false),
                                             operand_number(arena, pointer), bytes));
    return NULL;
}

static struct operand compute(const struct binary *binary)
{
    struct arena *arena = binary->arena;
    enum operation operation = binary->expr->operation;
    bool shifts = operation == OPERATION_SHIFT_LEFT || operation == OPERATION_SHIFT_RIGHT;
    struct type *type =
        shifts ? binary->left.type : common_type(binary->left.type, binary->right.type);
    /* C gives no meaning to a shift by the whole width or more, and processors differ. */
    const struct fetch *right = shifts ? fetch_below(arena, operand_number(arena, binary->right),
                                                     8 * type->size, STATUS_SHIFT_OUT_OF_RANGE)
                                       : number_as(arena, binary->right, type);
    struct operand result =
        operand_of_number(arena, type,
                          fetch_binary(arena, fetch_op_for(operation, type->is_signed),
                                       number_as(arena, binary->left, type), right));
    bool is_masked = operation == OPERATION_BIT_AND && (is_small_constant(arena, binary->left) ||
                                                        is_small_constant(arena, binary->right));
    result.is_untyped =
        !is_masked && (binary->left.is_untyped || (!shifts && binary->right.is_untyped));
    result.in_hex = binary->left.in_hex || binary->right.in_hex;
    return result;
}

static struct operand short_circuit(const struct binary *binary)
{
    struct arena *arena = binary->arena;
    bool is_and = binary->expr->operation == OPERATION_AND;
    const struct fetch *right = truth_of(arena, binary->right);
    const struct fetch *early = fetch_constant(arena, !is_and);
    return truth_value(arena, fetch_select(arena, operand_number(arena, binary->left),
                                           is_and ? right : early, is_and ? early : right));
}

static struct error *binary_init(struct binary *binary, const struct evaluation *evaluation,
                                 const struct expr *expr, struct operand left, struct operand right)
{
    *binary = (struct binary){evaluation_arena(evaluation), expr, left, right};
    TRY(convert_to_scalar(evaluation, expr->operand, &binary->left));
    return convert_to_scalar(evaluation, expr->right, &binary->right);
}

/* A value shows the reason in its place, but a filter or an action would only drop every hit. */
static struct error *refuse_zero_divisor(const struct evaluation *evaluation,
                                         const struct binary *binary)
{
    const struct expr *expr = binary->expr;
    const struct fetch *divisor = operand_number(binary->arena, binary->right);
    if (!evaluation->is_in_clause ||
        (expr->operation != OPERATION_DIVIDE && expr->operation != OPERATION_REMAINDER) ||
        divisor->op != FETCH_CONSTANT || divisor->number || !expr_is_written_out(expr->right))
        return NULL;
    return error_hint(error_at(ERROR_USAGE, expr->span, "division by zero"), "'%.*s' is always 0",
                      SPAN_TEXT(expr->right->span));
}

struct error *arithmetic_binary(const struct evaluation *evaluation, const struct expr *expr,
                                struct operand right, struct operand *operand)
{
    struct binary binary;
    bool is_duration = (operand->is_duration || right.is_duration) &&
                       (expr->operation == OPERATION_ADD || expr->operation == OPERATION_SUBTRACT);
    TRY(binary_init(&binary, evaluation, expr, *operand, right));
    TRY(refuse_zero_divisor(evaluation, &binary));
    if (operation_compares(expr->operation))
        return compare(&binary, operand);
    if (expr->operation == OPERATION_AND || expr->operation == OPERATION_OR)
        *operand = short_circuit(&binary);
    else if (is_pointer(binary.left) || is_pointer(binary.right))
        return compute_with_pointer(&binary, operand);
    else
        *operand = compute(&binary);
    operand->is_duration = is_duration;
    return NULL;
}

static struct type *type_of_choice(const struct binary *arms)
{
    if (!is_pointer(arms->left) && !is_pointer(arms->right))
        return common_type(arms->left.type, arms->right.type);
    if (!is_pointer(arms->left) || !is_pointer(arms->right))
        return is_pointer(arms->left) ? arms->left.type : arms->right.type;
    if (type_is_alike(arms->left.type->target, arms->right.type->target))
        return arms->left.type;
    return type_pointer_to(arms->arena, type_built_in(arms->arena, "void"));
}

struct error *arithmetic_choose(const struct evaluation *evaluation, const struct expr *expr,
                                struct operand condition, struct operand right,
                                struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct binary arms;
    TRY(convert_to_scalar(evaluation, expr->condition, &condition));
    TRY(binary_init(&arms, evaluation, expr, *operand, right));
    struct type *type = type_of_choice(&arms);
    *operand = operand_of_number(arena, type,
                                 fetch_select(arena, operand_number(arena, condition),
                                              number_as(arena, arms.left, type),
                                              number_as(arena, arms.right, type)));
    operand->is_untyped = !is_pointer(*operand) && (arms.left.is_untyped || arms.right.is_untyped);
    operand->in_hex = arms.left.in_hex || arms.right.in_hex;
    return NULL;
}
