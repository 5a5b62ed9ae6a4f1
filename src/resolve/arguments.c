#include "resolve/arguments.h"

#include <ctype.h>
#include <string.h>

#include "plan/kept.h"
#include "resolve/evaluate.h"
#include "resolve/return_values.h"

/* In members and elements. More would drown the other variables; named, it is read whole. */
enum {
    LARGEST_LISTED_VARIABLE = 512
};

/* Names that clash move on to the next, longer form. */
enum naming {
    BY_LAST_MEMBER,
    BY_EXPRESSION,
    BY_WHOLE_TEXT
};

/* What is computed from a member is not that member, and does not take its name. */
static const char *last_member(const struct expr *expr)
{
    while (expr->kind == EXPR_INDEX || expr->kind == EXPR_DEREFERENCE ||
           expr->kind == EXPR_ADDRESS || expr->kind == EXPR_CONVERSION || expr->kind == EXPR_TYPED)
        expr = expr->operand;
    bool is_member = expr->kind == EXPR_MEMBER || expr->kind == EXPR_ARROW;
    /* A tuple's field is a number, which names nothing. */
    return is_member && !isdigit((unsigned char)*expr->name) ? expr->name : NULL;
}

static const char *name_of(struct arena *arena, const struct argument *argument, enum naming naming)
{
    const struct arg_spec *arg = &argument->spec;
    if (argument->variable)
        return argument->variable->name;
    if (arg->name)
        return arg->name;
    if (naming == BY_LAST_MEMBER && last_member(arg->expr))
        return last_member(arg->expr);
    return arena_printf(arena, "%.*s",
                        SPAN_TEXT(naming == BY_WHOLE_TEXT ? arg->span : arg->expr->span));
}

static const struct argument *find_named(const struct arguments *arguments, const char *name,
                                         const struct argument *except)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (&arguments->items[i] != except && strcmp(arguments->items[i].name, name) == 0)
            return &arguments->items[i];
    }
    return NULL;
}

static void rename_clashes(struct arena *arena, struct arguments *arguments, enum naming naming)
{
    bool *clashes = arena_alloc(arena, arguments->count);
    for (size_t i = 0; i < arguments->count; i++)
        clashes[i] = find_named(arguments, arguments->items[i].name, &arguments->items[i]) != NULL;
    for (size_t i = 0; i < arguments->count; i++) {
        if (clashes[i])
            arguments->items[i].name = name_of(arena, &arguments->items[i], naming);
    }
}

static void add(struct arena *arena, struct arguments *arguments, struct argument argument)
{
    arguments->items = arena_grow(arena, arguments->items, arguments->count, sizeof argument);
    arguments->items[arguments->count++] = argument;
}

/* What still shares a name is one value asked for twice, unless the user chose that name. */
static struct error *drop_repeats(struct arena *arena, const struct arguments *all,
                                  struct arguments *distinct)
{
    *distinct = (struct arguments){0};
    for (size_t i = 0; i < all->count; i++) {
        const struct argument *argument = &all->items[i];
        const struct argument *twin = find_named(distinct, argument->name, NULL);
        if (!twin)
            add(arena, distinct, *argument);
        else if (argument->spec.name || twin->spec.name)
            return error_hint(error_at(ERROR_USAGE, argument->spec.span,
                                       "two values are named '%s'", argument->name),
                              "give each its own name, as in NAME=EXPRESSION");
    }
    return NULL;
}

struct error *arguments_settle_types(const struct evaluation *evaluation, struct arg_spec *arg)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct strings types = {0};
    for (size_t i = 0; i < arg->maybe_types.count; i++) {
        if (evaluation_names_type(evaluation, arg->maybe_types.items[i]))
            strings_add(&types, arena, arg->maybe_types.items[i]);
    }
    return types.count ? arg_reparse(arena, types, arg) : NULL;
}

struct error *arguments_expand(const struct probe_spec *probe, const struct evaluation *evaluation,
                               struct arguments *arguments)
{
    const struct scope *scope = evaluation->scope;
    struct arena *arena = scope->frame.arena;
    struct arguments all = {0};
    for (size_t i = 0; i < probe->arg_count; i++) {
        struct argument argument = {.index = i, .spec = probe->args[i]};
        if (argument.spec.expr) {
            TRY(arguments_settle_types(evaluation, &argument.spec));
            add(arena, &all, argument);
            continue;
        }
        size_t count = argument.spec.with_locals ? scope->variable_count : scope->parameter_count;
        for (size_t j = 0; j < count; j++) {
            argument.variable = &scope->variables[j];
            if (argument.variable->name)
                add(arena, &all, argument);
        }
    }
    for (size_t i = 0; i < all.count; i++)
        all.items[i].name = name_of(arena, &all.items[i], BY_LAST_MEMBER);
    rename_clashes(arena, &all, BY_EXPRESSION);
    rename_clashes(arena, &all, BY_WHOLE_TEXT);
    return drop_repeats(arena, &all, arguments);
}

/* `later` values have yet to be captured, and each needs room for itself at least. */
static void capture_variable(struct capture capture, const struct variable *variable, size_t later,
                             struct value *value)
{
    struct capture_tally *site = capture.tally;
    struct capture_tally own = {0};
    capture.tally = &own;
    struct error *error = capture_value(&capture, operand_of_variable(capture.evaluation, variable),
                                        &(struct cast){0}, value);
    struct capture_tally in_all = {site->values + own.values + later,
                                   site->reads + own.reads + later};
    bool is_too_large = own.values > LARGEST_LISTED_VARIABLE || capture_tally_is_over(&in_all);
    if (error || is_too_large) {
        capture_unavailable(evaluation_arena(capture.evaluation),
                            is_too_large ? STATUS_TOO_LARGE : STATUS_INCOMPLETE_TYPE, value);
    } else {
        site->values += own.values;
        site->reads += own.reads;
    }
    error_destroy(error);
}

/* Shown as it is, $entry(EXPR) is what a probe on the entry would show: a string's text too. */
static struct error *capture_entry(struct capture capture, struct arg_spec arg, struct value *value)
{
    capture.evaluation = &capture.evaluation->returning->entry;
    arg.expr = arg.expr->operand;
    if (arg.expr->kind == EXPR_TYPED && arg.cast.kind == CAST_NONE) {
        arg.cast = arg.expr->cast;
        arg.expr = arg.expr->operand;
    }
    TRY(arguments_capture_expression(capture, &arg, value));
    value_move_to_entry(value, evaluation_arena(capture.evaluation));
    return NULL;
}

struct error *arguments_capture_expression(struct capture capture, const struct arg_spec *arg,
                                           struct value *value)
{
    /* A length outside the brackets is one of the return, as in $entry(buf):string($retval). */
    if (arg->expr->kind == EXPR_ENTRY && capture.evaluation->returning && !arg->cast.length)
        return capture_entry(capture, *arg, value);
    struct evaluation evaluation = *capture.evaluation;
    if (arg->user_memory)
        evaluation.space = SPACE_USER;
    capture.evaluation = &evaluation;
    struct operand operand;
    TRY(evaluate(&evaluation, arg->expr, &operand));
    TRY(capture_value(&capture, operand, &arg->cast, value));
    value->is_duration = operand.is_duration && arg->cast.kind == CAST_NONE;
    return NULL;
}

struct error *arguments_capture(const struct arguments *arguments, size_t position,
                                struct capture capture, struct value *value)
{
    const struct argument *argument = &arguments->items[position];
    *value =
        (struct value){.name = argument->name, .path = argument->name, .argument = argument->index};
    if (argument->variable) {
        capture_variable(capture, argument->variable, arguments->count - position - 1, value);
        return NULL;
    }
    struct error *error = arguments_capture_expression(capture, &argument->spec, value);
    if (!error)
        return NULL;
    value->type_name = "?";
    capture_unavailable(evaluation_arena(capture.evaluation), STATUS_NOT_AT_THIS_SITE, value);
    return error->span.text ? error : error_underline(error, argument->spec.span);
}
