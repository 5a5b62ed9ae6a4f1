#include "resolve/clauses.h"

#include "resolve/aliases.h"
#include "resolve/conversion.h"
#include "resolve/evaluate.h"
#include "resolve/mark_values.h"
#include "resolve/marks.h"
#include "resolve/measures.h"

bool expr_needs_return(const struct evaluation *evaluation, const struct expr *expr)
{
    return expr &&
           (expr->kind == EXPR_RESULT || expr->kind == EXPR_DURATION || expr->kind == EXPR_ENTRY ||
            expr->kind == EXPR_SINCE || expr->kind == EXPR_BUILT_IN ||
            mark_values_include(evaluation, expr) || expr_needs_return(evaluation, expr->operand) ||
            expr_needs_return(evaluation, expr->right) ||
            expr_needs_return(evaluation, expr->condition));
}

/* After execve, what the parameters point to is gone. */
static const struct expr *move_to_entry(const struct evaluation *evaluation,
                                        const struct expr *expr)
{
    struct expr moved = {.kind = EXPR_ENTRY, .span = expr->span, .operand = expr};
    if (expr->kind == EXPR_NUMBER || expr->kind == EXPR_STRING)
        return expr;
    if (expr_needs_return(evaluation, expr)) {
        moved = *expr;
        if (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY ||
            expr->kind == EXPR_CONDITIONAL) {
            moved.operand = move_to_entry(evaluation, expr->operand);
            moved.right = expr->right ? move_to_entry(evaluation, expr->right) : NULL;
            moved.condition = expr->condition ? move_to_entry(evaluation, expr->condition) : NULL;
        }
    }
    return arena_copy(evaluation_arena(evaluation), &moved, sizeof moved);
}

static struct error *evaluate_term(const struct clauses *clauses, size_t index,
                                   const struct expr **expr, struct operand *operand)
{
    struct arena *arena = evaluation_arena(clauses->evaluation);
    struct arg_spec term = clauses->spec->terms[index];
    TRY(arguments_settle_types(clauses->evaluation, &term));
    *expr = aliases_replace_in_number(arena, clauses->values, term);
    if (clauses->reads_at_entry)
        *expr = move_to_entry(clauses->evaluation, *expr);
    return evaluate(clauses->evaluation, *expr, operand);
}

static const struct fetch *judge(const struct clauses *clauses, size_t index, struct error *error,
                                 const struct fetch *fetch)
{
    if (error && !error->span.text)
        error_underline(error, clauses->spec->terms[index].span);
    outcome_record(&clauses->outcomes[index], error);
    return error ? fetch_unavailable(evaluation_arena(clauses->evaluation), STATUS_NOT_AT_THIS_SITE)
                 : fetch;
}

static struct error *resolve_filter(const struct clauses *clauses, const struct fetch **filter)
{
    const struct expr *expr;
    struct operand operand;
    TRY(evaluate_term(clauses, clauses->spec->filter.first, &expr, &operand));
    TRY(convert_to_scalar(clauses->evaluation, expr, &operand));
    *filter = operand_number(evaluation_arena(clauses->evaluation), operand);
    return NULL;
}

static struct error *resolve_integer(const struct clauses *clauses, size_t index,
                                     struct operand *operand)
{
    const struct expr *expr;
    TRY(evaluate_term(clauses, index, &expr, operand));
    if (operand->is_untyped)
        return error_hint(operand_wrong_type(expr, *operand, "its size and sign are not known"),
                          "give it one, as in %.*s:s32 or :u64; an int -1 would pass as 4294967295",
                          SPAN_TEXT(expr->span));
    if (operand->type->kind == TYPE_POINTER || operand->type->kind == TYPE_ARRAY)
        return error_hint(operand_wrong_type(expr, *operand, "it is not an integer"),
                          "to count each value, write count() by %.*s", SPAN_TEXT(expr->span));
    bool is_duration = operand->is_duration;
    TRY(convert_to_scalar(clauses->evaluation, expr, operand));
    operand->is_duration = is_duration;
    return NULL;
}

static struct error *resolve_bounds(const struct clauses *clauses, const struct action_spec *action,
                                    struct measure *measure)
{
    int64_t bounds[3];
    for (size_t i = 0; i < ARRAY_LENGTH(bounds); i++) {
        size_t index = action->operands.first + 1 + i;
        struct span span = clauses->spec->terms[index].span;
        struct operand operand;
        TRY(resolve_integer(clauses, index, &operand));
        const struct fetch *number = operand_number(evaluation_arena(clauses->evaluation), operand);
        if (number->op != FETCH_CONSTANT)
            return error_hint(error_at(ERROR_USAGE, span, "lhist needs a constant here"),
                              "its buckets are laid out before the trace starts");
        if (!operand.type->is_signed && number->number > INT64_MAX)
            return error_hint(error_at(ERROR_USAGE, span, "lhist takes no bound above 2^63 - 1"),
                              "shift the value down, or use hist");
        bounds[i] = (int64_t)number->number;
    }
    return measure_set_bounds(measure, action, bounds[0], bounds[1], bounds[2]);
}

static struct error *resolve_operand(const struct clauses *clauses,
                                     const struct action_spec *action, struct measure *measure,
                                     const struct fetch **fetch)
{
    size_t index = action->operands.first;
    struct operand operand;
    struct error *error = resolve_integer(clauses, index, &operand);
    if (!error) {
        TRY(measure_admit(measure, clauses->spec->terms[index].span, operand));
        *fetch = operand_number(evaluation_arena(clauses->evaluation), operand);
    }
    *fetch = judge(clauses, index, error, *fetch);
    return action->verb == VERB_LHIST ? resolve_bounds(clauses, action, measure) : NULL;
}

struct error *clauses_resolve(const struct clauses *clauses, struct site *site)
{
    const struct probe_spec *spec = clauses->spec;
    if (spec->filter.count) {
        struct error *error = resolve_filter(clauses, &site->filter);
        site->filter = judge(clauses, spec->filter.first, error, site->filter);
    }
    site->operand_count = spec->action_count;
    site->operands = arena_alloc(evaluation_arena(clauses->evaluation),
                                 spec->action_count * sizeof(struct fetch *));
    for (size_t i = 0; i < spec->action_count; i++) {
        if (spec->actions[i].operands.count)
            TRY(resolve_operand(clauses, &spec->actions[i], &site->probe->aggregate->measures[i],
                                &site->operands[i]));
    }
    return NULL;
}

struct error *clauses_expand_keys(const struct clauses *clauses, struct term_range range,
                                  struct arguments *keys)
{
    struct probe_spec only_keys = {.args = range.count ? clauses->spec->terms + range.first : NULL,
                                   .arg_count = range.count};
    TRY(arguments_expand(&only_keys, clauses->evaluation, keys));
    for (size_t i = 0; i < keys->count; i++)
        keys->items[i].spec = aliases_replace(evaluation_arena(clauses->evaluation),
                                              clauses->values, keys->items[i].spec);
    return NULL;
}

struct error *clauses_resolve_mark(const struct clauses *clauses)
{
    struct arena *arena = evaluation_arena(clauses->evaluation);
    struct term_range range = clauses->spec->mark;
    const struct expr *keys[SPEC_MOST_KEYS];
    for (size_t i = 0; i < range.count; i++) {
        struct arg_spec term = clauses->spec->terms[range.first + i];
        TRY(arguments_settle_types(clauses->evaluation, &term));
        keys[i] = aliases_one_expression(arena, aliases_replace(arena, clauses->values, term));
        if (clauses->reads_at_entry)
            keys[i] = move_to_entry(clauses->evaluation, keys[i]);
    }
    size_t failed = 0;
    struct error *error = marks_set(clauses->evaluation, keys, &failed);
    for (size_t i = 0; i < failed; i++)
        judge(clauses, range.first + i, NULL, NULL);
    if (error)
        judge(clauses, range.first + failed, error, NULL);
    return NULL;
}
