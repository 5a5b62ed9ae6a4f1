#include "resolve/evaluate.h"

#include <string.h>

#include "image/named_type.h"
#include "resolve/arithmetic.h"
#include "resolve/built_in.h"
#include "resolve/conversion.h"
#include "resolve/implied.h"
#include "resolve/mark_values.h"
#include "resolve/raw_operand.h"
#include "resolve/return_values.h"
#include "resolve/system_names.h"
#include "resolve/texts.h"

/* The longest probe has far fewer nodes, but a name stands for a whole value, and a side of a
 * comparison may be evaluated several times. */
enum {
    MOST_STEPS = 32768
};

struct error *evaluation_check_steps(const struct evaluation *evaluation)
{
    if (*evaluation->steps <= MOST_STEPS)
        return NULL;
    return error_hint(
        error_create(ERROR_FAILED, "this probe's expressions take more than %d steps to work out",
                     MOST_STEPS),
        "nest fewer comparisons in each other, or repeat a long named value less often");
}

static struct error *find_variable(const struct evaluation *evaluation, const struct expr *expr,
                                   struct operand *operand)
{
    TRY(implied_find(evaluation, expr, operand));
    if (operand->type)
        return NULL;
    const struct variable *variable;
    struct error *error =
        scope_find(evaluation->scope, expr->name, expr->name_span, evaluation->where, &variable);
    if (!error)
        *operand = operand_of_variable(evaluation, variable);
    else if (!system_names_find(evaluation_arena(evaluation), expr->name, operand))
        return mark_values_hint(evaluation, expr, error);
    error_destroy(error);
    return NULL;
}

static struct type *built_in_type(const struct evaluation *evaluation, const char *name)
{
    struct type *type = type_built_in(evaluation_arena(evaluation), name);
    return type->is_plain_char ? evaluation_char_type(evaluation) : type;
}

static struct error *find_type(const struct evaluation *evaluation, const struct type_name *name,
                               struct type **type)
{
    const struct scope *scope = evaluation->scope;
    struct error *error =
        named_type_find(scope->frame.image, scope->prototype, name->keyword, name->name, type);
    if (error)
        return error_underline(error, name->span);
    if (!name->keyword && strcmp(name->name, "char") == 0)
        *type = built_in_type(evaluation, name->name);
    for (unsigned i = 0; i < name->stars; i++)
        *type = type_pointer_to(scope->frame.arena, *type);
    return NULL;
}

static bool succeeded(struct error *error)
{
    bool success = !error;
    error_destroy(error);
    return success;
}

bool evaluation_names_type(const struct evaluation *evaluation, const char *name)
{
    struct span span = {name, 0, strlen(name)};
    struct operand operand;
    struct type *type;
    return !succeeded(find_variable(
               evaluation, &(struct expr){.kind = EXPR_VARIABLE, .name = name, .name_span = span},
               &operand)) &&
           succeeded(find_type(evaluation, &(struct type_name){.name = name, .span = span}, &type));
}

static struct operand number_literal(const struct evaluation *evaluation, const struct expr *expr)
{
    struct arena *arena = evaluation_arena(evaluation);
    return operand_of_number(arena, built_in_type(evaluation, expr->type.name),
                             fetch_constant(arena, expr->number));
}

static struct error *evaluate_sizeof(const struct evaluation *evaluation, const struct expr *expr,
                                     struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    *operand = (struct operand){0};
    TRY(expr->operand ? evaluate(evaluation, expr->operand, operand)
                      : find_type(evaluation, &expr->type, &operand->type));
    struct type *type = operand->type;
    TRY(type_complete_at(type, expr->span));
    if (operand->bit_size || operand->is_untyped || (type->size == 0 && type->kind != TYPE_STRUCT))
        return error_hint(error_at(ERROR_FAILED, expr->span, "this size is not known"),
                          "a bitfield, a register, void and an array without a bound have none");
    *operand = operand_of_number(arena, type_built_in(arena, "unsigned long"),
                                 fetch_constant(arena, type->size));
    return NULL;
}

static struct error *evaluate_element(const struct evaluation *evaluation, const struct expr *expr,
                                      bool is_read, struct operand *operand)
{
    struct operand index;
    TRY(evaluate(evaluation, expr->operand, operand));
    TRY(evaluate(evaluation, expr->right, &index));
    return operand_select_element(evaluation, expr, index, is_read, operand);
}

static struct error *evaluate_address(const struct evaluation *evaluation,
                                      const struct expr *target, struct operand *operand)
{
    TRY(target->kind == EXPR_INDEX ? evaluate_element(evaluation, target, false, operand)
                                   : evaluate(evaluation, target, operand));
    return operand_take_address(evaluation, target, operand);
}

static struct error *apply_type(const struct evaluation *evaluation, const struct expr *expr,
                                struct operand *operand)
{
    if (cast_is_number(&expr->cast)) {
        TRY(convert_by_cast(evaluation_arena(evaluation), &expr->cast, operand));
        if (expr->cast.kind == CAST_CHAR)
            operand->type = built_in_type(evaluation, "char");
        return NULL;
    }
    return error_hint(error_at(ERROR_FAILED, expr->span, "a value read as %.*s can only be printed",
                               SPAN_TEXT(expr->cast.span)),
                      "compute without it, and put it behind the whole value: (EXPRESSION):%.*s",
                      SPAN_TEXT(expr->cast.span));
}

static struct error *evaluate_operator(const struct evaluation *evaluation, const struct expr *expr,
                                       struct operand *operand)
{
    struct operand condition = {0};
    struct operand right = {0};
    struct type *type = NULL;
    if (expr->condition)
        TRY(evaluate(evaluation, expr->condition, &condition));
    if (expr->kind == EXPR_CONVERSION)
        TRY(find_type(evaluation, &expr->type, &type));
    TRY(evaluate(evaluation, expr->operand, operand));
    if (expr->right)
        TRY(evaluate(evaluation, expr->right, &right));
    switch (expr->kind) {
    case EXPR_DEREFERENCE:
        return operand_dereference(evaluation, expr->operand, operand);
    case EXPR_UNARY:
        return arithmetic_unary(evaluation, expr, operand);
    case EXPR_BINARY:
        return arithmetic_binary(evaluation, expr, right, operand);
    case EXPR_CONDITIONAL:
        return arithmetic_choose(evaluation, expr, condition, right, operand);
    case EXPR_CONVERSION:
        return convert_by_c_cast(evaluation, expr, type, operand);
    case EXPR_TYPED:
        return apply_type(evaluation, expr, operand);
    case EXPR_MEMORY:
        return raw_memory(evaluation, expr, operand);
    default:
        return operand_select_member(evaluation, expr, operand);
    }
}

struct error *evaluate(const struct evaluation *evaluation, const struct expr *expr,
                       struct operand *operand)
{
    ++*evaluation->steps;
    TRY(evaluation_check_steps(evaluation));
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return find_variable(evaluation, expr, operand);
    case EXPR_NUMBER:
        *operand = number_literal(evaluation, expr);
        return NULL;
    case EXPR_STRING:
        *operand = operand_of_text(evaluation, expr->name, expr->number);
        return NULL;
    case EXPR_BUILT_IN:
    case EXPR_KERNEL_STACK:
    case EXPR_USER_STACK:
    case EXPR_IN:
        return built_in_operand(evaluation, expr, operand);
    case EXPR_SINCE:
        return mark_values_operand(evaluation, expr, operand);
    case EXPR_MEMBER:
        if (mark_values_include(evaluation, expr))
            return mark_values_operand(evaluation, expr, operand);
        TRY(implied_find(evaluation, expr, operand));
        return operand->type ? NULL : evaluate_operator(evaluation, expr, operand);
    case EXPR_BINARY:
        *operand = (struct operand){0};
        if (operation_compares(expr->operation))
            TRY(texts_compare(evaluation, expr, operand));
        return operand->type ? NULL : evaluate_operator(evaluation, expr, operand);
    case EXPR_IN_USER: {
        struct evaluation in_user = *evaluation;
        in_user.space = SPACE_USER;
        return evaluate(&in_user, expr->operand, operand);
    }
    case EXPR_SIZEOF:
        return evaluate_sizeof(evaluation, expr, operand);
    case EXPR_INDEX:
        return evaluate_element(evaluation, expr, true, operand);
    case EXPR_ADDRESS:
        return evaluate_address(evaluation, expr->operand, operand);
    case EXPR_RESULT:
    case EXPR_DURATION:
    case EXPR_ENTRY:
        return return_operand(evaluation, expr, operand);
    case EXPR_ARGUMENT:
    case EXPR_REGISTER:
        return evaluation->returning ? return_operand(evaluation, expr, operand)
                                     : raw_operand(evaluation, expr, operand);
    default:
        return expr->operand ? evaluate_operator(evaluation, expr, operand)
                             : raw_operand(evaluation, expr, operand);
    }
}
