#include "resolve/return_values.h"

#include "plan/kept.h"
#include "resolve/evaluate.h"
#include "resolve/go_scope.h"
#include "resolve/raw_operand.h"

static bool depends_on_frame(const struct fetch *fetch)
{
    return fetch && (fetch->op == FETCH_REGISTER || fetch->op == FETCH_UNAVAILABLE ||
                     fetch->op == FETCH_LOAD || depends_on_frame(fetch->condition) ||
                     depends_on_frame(fetch->left) || depends_on_frame(fetch->right));
}

static bool is_static(struct arena *arena, const struct variable *local)
{
    enum address_space space;
    const struct fetch *address = place_address(arena, local->location.place, 0, &space);
    return address && !depends_on_frame(address);
}

static struct scope scope_at_return(const struct scope *entry)
{
    struct arena *arena = entry->frame.arena;
    struct scope scope = *entry;
    scope.variables = arena_alloc(arena, entry->variable_count * sizeof *scope.variables);
    scope.frame.at_entry = false;
    scope.variable_count = 0;
    scope.unborn_count = 0;
    for (size_t i = 0; i < entry->variable_count; i++) {
        struct variable variable = entry->variables[i];
        if (i < entry->parameter_count)
            variable.location.place = place_at_entry(arena, variable.location.place);
        if (i < entry->parameter_count || is_static(arena, &variable))
            scope.variables[scope.variable_count++] = variable;
    }
    return scope;
}

struct evaluation evaluation_at_return(const struct evaluation *entry, struct operand result)
{
    struct returning *returning = arena_alloc(evaluation_arena(entry), sizeof *returning);
    *returning = (struct returning){*entry, scope_at_return(entry->scope), result};
    go_add_results(entry->scope, &returning->scope, &returning->result);
    returning->entry.is_entry_of_return = true;
    struct evaluation evaluation = *entry;
    evaluation.scope = &returning->scope;
    evaluation.returning = returning;
    return evaluation;
}

static struct error *explain_no_return(const struct evaluation *evaluation, const struct expr *expr)
{
    if (evaluation->is_entry_of_return)
        return error_hint(error_at(ERROR_USAGE, expr->span, "%.*s is not known at the entry",
                                   SPAN_TEXT(expr->span)),
                          "take it out of $entry()");
    return error_hint(
        error_at(ERROR_USAGE, expr->span, "%.*s is known only at a return", SPAN_TEXT(expr->span)),
        "add %%return to a function's name, as in FUNC%%return");
}

static struct error *find_result(const struct evaluation *evaluation, const struct expr *expr,
                                 struct operand *operand)
{
    struct operand result = evaluation->returning->result;
    if (result.type->kind == TYPE_VOID)
        return error_hint(error_at(ERROR_FAILED, expr->span, "%s returns void", evaluation->where),
                          "leave out $retval; parameters and $duration can still be read");
    /* A reference stands for what it refers to. */
    if (result.type->kind == TYPE_REFERENCE)
        result = (struct operand){.type = result.type->target,
                                  .place = operand_target(evaluation, result)};
    *operand = result;
    operand->is_result = true;
    return NULL;
}

/* Each way of catching a return leaves another address in the instruction pointer. */
static struct error *find_register(const struct evaluation *evaluation, const struct expr *expr,
                                   struct operand *operand)
{
    TRY(raw_operand(evaluation, expr, operand));
    if (depends_on_frame(place_read(evaluation_arena(evaluation), operand->place, 64)))
        return NULL;
    return error_hint(
        error_at(ERROR_FAILED, expr->span, "%.*s is not known at a return", SPAN_TEXT(expr->span)),
        "$entry(%.*s) is the function's address", SPAN_TEXT(expr->span));
}

struct error *return_operand(const struct evaluation *evaluation, const struct expr *expr,
                             struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    if (!evaluation->returning)
        return explain_no_return(evaluation, expr);
    if (expr->kind == EXPR_RESULT)
        return find_result(evaluation, expr, operand);
    if (expr->kind == EXPR_REGISTER)
        return find_register(evaluation, expr, operand);
    if (expr->kind == EXPR_DURATION) {
        *operand = operand_of_number(arena, type_built_in(arena, "u64"), fetch_duration(arena));
        operand->is_duration = true;
        return NULL;
    }
    struct evaluation entry = evaluation->returning->entry;
    entry.space = evaluation->space;
    TRY(evaluate(&entry, expr->kind == EXPR_ENTRY ? expr->operand : expr, operand));
    operand->place = place_at_entry(arena, operand->place);
    if (operand->shown) {
        struct value shown = *operand->shown;
        value_move_to_entry(&shown, arena);
        operand->shown = arena_copy(arena, &shown, sizeof shown);
    }
    return NULL;
}
