#include "resolve/conversion.h"

#include "resolve/system_names.h"

enum {
    INT_SIZE = 4,
    WORD_SIZE = 8
};

struct operand convert(struct arena *arena, struct operand operand, struct type *type)
{
    /* Keeping the place keeps the target of a pointer that the compiler removed. */
    if (!operand.bit_size && (type->size == operand.type->size || operand.is_untyped))
        return (struct operand){.type = type, .place = operand.place};
    if (!operand.bit_size && type->size < operand.type->size)
        return operand_of_number(arena, type,
                                 place_read(arena, operand.place, 8 * (unsigned)type->size));
    return operand_of_number(arena, type, operand_number(arena, operand));
}

static struct type *promoted_type(struct arena *arena, struct operand operand)
{
    const struct type *type = operand.type;
    uint64_t bits = operand.bit_size ? operand.bit_size : 8 * type->size;
    if (bits < 32 || operand.is_int_constant)
        return type_integer(arena, INT_SIZE, true);
    return type_integer(arena, bits == 32 ? INT_SIZE : WORD_SIZE, type->is_signed);
}

static struct error *decay(const struct evaluation *evaluation, const struct expr *expr,
                           struct operand *operand)
{
    if (operand->type->kind != TYPE_ARRAY)
        return NULL;
    if (expr->kind == EXPR_STRING || expr->kind == EXPR_BUILT_IN)
        return error_hint(error_at(ERROR_FAILED, expr->span, "a string is not a number"),
                          "strings compare with ==, != and ~; a character is written 'a'");
    struct arena *arena = evaluation_arena(evaluation);
    enum address_space space;
    const struct fetch *contents = place_address(arena, operand->place, 1, &space);
    if (contents && contents->op == FETCH_UNAVAILABLE)
        operand->place = place_of_value(arena, contents);
    operand->type = operand->type->target;
    return operand_take_address(evaluation, expr, operand);
}

static struct error *refuse_float(const struct expr *expr, struct operand operand)
{
    return error_hint(operand_wrong_type(expr, operand, "it can only be printed"),
                      "BPF has no floating-point arithmetic");
}

static struct error *require_scalar(const struct evaluation *evaluation, const struct expr *expr,
                                    struct operand *operand)
{
    TRY(decay(evaluation, expr, operand));
    if (operand->type->kind == TYPE_FLOAT)
        return refuse_float(expr, *operand);
    if (operand->type->kind != TYPE_POINTER && !type_is_integral(operand->type))
        return error_hint(operand_wrong_type(expr, *operand, "it is not a number"),
                          "operators and casts need an integer or a pointer");
    return NULL;
}

struct error *convert_to_scalar(const struct evaluation *evaluation, const struct expr *expr,
                                struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    TRY(require_scalar(evaluation, expr, operand));
    if (operand->type->size > WORD_SIZE)
        return error_hint(operand_wrong_type(expr, *operand, "it is too wide to compute with"),
                          "(u64)%.*s is its lower half", SPAN_TEXT(expr->span));
    if (operand->type->kind == TYPE_POINTER || operand->is_untyped)
        return NULL;
    bool in_hex = operand->in_hex;
    *operand = convert(arena, *operand, promoted_type(arena, *operand));
    operand->in_hex = in_hex;
    return NULL;
}

struct type *common_type(struct type *left, struct type *right)
{
    if (left->size != right->size)
        return left->size > right->size ? left : right;
    return left->is_signed ? right : left;
}

struct error *convert_by_c_cast(const struct evaluation *evaluation, const struct expr *expr,
                                struct type *type, struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    bool is_bool = type->kind == TYPE_BOOL;
    if (is_bool && operand->type->size > WORD_SIZE)
        TRY(convert_to_scalar(evaluation, expr->operand, operand));
    TRY(require_scalar(evaluation, expr->operand, operand));
    if (type->kind == TYPE_FLOAT)
        return refuse_float(expr, (struct operand){.type = type});
    if ((type->kind != TYPE_POINTER && !type_is_integral(type)) || type->size > WORD_SIZE)
        return error_hint(
            error_at(ERROR_FAILED, expr->type.span, "nothing can be cast to '%s'", type->name),
            "cast to a pointer, as in *(%.*s *)ADDRESS", SPAN_TEXT(expr->type.span));
    /* Only the low byte of a register that holds a bool is sure to mean anything. */
    if (is_bool && operand->is_untyped)
        *operand = convert(arena, *operand, type);
    if (is_bool)
        *operand = operand_of_number(
            arena, type,
            fetch_with_constant(arena, FETCH_NOT_EQUAL, operand_number(arena, *operand), 0));
    else
        *operand = convert(arena, *operand, type);
    return NULL;
}

struct error *refuse_cast(struct operand operand, const struct cast *cast, const char *needs)
{
    return error_hint(error_at(ERROR_FAILED, cast->span,
                               "a value of type '%s' cannot be read as %.*s", operand.type->name,
                               SPAN_TEXT(cast->span)),
                      ":%.*s needs %s; leave it out to see the value as it is declared",
                      SPAN_TEXT(cast->span), needs);
}

static const struct fetch *swap_bytes(struct arena *arena, const struct fetch *number,
                                      unsigned size)
{
    const struct fetch *swapped = fetch_constant(arena, 0);
    for (uint64_t i = 0; i < size; i++) {
        const struct fetch *byte = fetch_extend(
            arena, fetch_with_constant(arena, FETCH_SHIFT_RIGHT, number, 8 * i), 8, false);
        swapped = fetch_binary(
            arena, FETCH_OR, fetch_with_constant(arena, FETCH_SHIFT_LEFT, byte, 8 * (size - 1 - i)),
            swapped);
    }
    return swapped;
}

/* Converts as a C cast does, so a wider type never reads the neighbouring bytes. */
struct error *convert_by_cast(struct arena *arena, const struct cast *cast, struct operand *operand)
{
    if (!type_is_integral(operand->type) && operand->type->kind != TYPE_POINTER)
        return refuse_cast(*operand, cast, "an integer or a pointer");
    if (cast->kind >= CAST_ERRNO && cast->kind <= CAST_SYSCALL) {
        system_names_convert(arena, cast->kind, operand);
        return NULL;
    }
    uint64_t size =
        operand->bit_size ? SMALLER(operand->type->size, (uint64_t)WORD_SIZE) : operand->type->size;
    struct type *type =
        cast->kind == CAST_CHAR
            ? type_built_in(arena, "char")
            : type_integer(arena, cast->size ? cast->size : size, cast->kind == CAST_SIGNED);
    *operand = convert(arena, *operand, type);
    if (cast->kind == CAST_BIG_ENDIAN)
        *operand = operand_of_number(
            arena, type, swap_bytes(arena, operand_number(arena, *operand), cast->size));
    if (cast->bit_width) {
        const struct fetch *shifted = fetch_with_constant(
            arena, FETCH_SHIFT_RIGHT, operand_number(arena, *operand), cast->bit_offset);
        *operand =
            operand_of_number(arena, type, fetch_extend(arena, shifted, cast->bit_width, false));
    }
    operand->in_hex = cast->kind == CAST_HEX;
    return NULL;
}
