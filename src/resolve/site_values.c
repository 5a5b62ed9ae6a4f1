#include "resolve/site_values.h"

#include "plan/kept.h"
#include "plan/keys.h"
#include "resolve/clauses.h"
#include "resolve/evaluate.h"
#include "resolve/go_layout.h"
#include "resolve/marks.h"
#include "resolve/measures.h"
#include "resolve/return_values.h"

static const char *describe_where(const char *function, struct arena *arena,
                                  const struct site *site)
{
    if (!site->definition.file)
        return function;
    return arena_printf(arena, "%s (%s:%u)", function, site->definition.file,
                        site->definition.line);
}

static struct error *capture_at_entry(struct arguments *arguments, size_t position,
                                      struct capture capture, struct value *value)
{
    const struct scope *at_return = capture.evaluation->scope;
    struct argument *argument = &arguments->items[position];
    capture.evaluation = &capture.evaluation->returning->entry;
    /* Both scopes start with the parameters. */
    size_t index = argument->variable ? (size_t)(argument->variable - at_return->variables) : 0;
    if (argument->variable && index < at_return->parameter_count)
        argument->variable = &capture.evaluation->scope->variables[index];
    TRY(arguments_capture(arguments, position, capture, value));
    value_move_to_entry(value, at_return->frame.arena);
    return NULL;
}

/* What a function owns, it may have freed or moved by the time that it returns. */
static bool is_owned(struct arena *arena, struct variable parameter)
{
    struct type *type = parameter.type;
    if (type->language == LANGUAGE_GO)
        return parameter.die.addr && go_layout_of(arena, &parameter.die).is_string;
    if (type->kind != TYPE_STRUCT || !type_is_complete(type))
        return false;
    return type->language == LANGUAGE_RUST ? !strchr("&*", *type->name) : type->passed_by_address;
}

static bool is_gone_by_return(const struct scope *scope, const struct argument *argument)
{
    const struct variable *variable = argument->variable;
    const struct expr *expr = argument->spec.expr;
    while (expr && expr->kind == EXPR_MEMBER)
        expr = expr->operand;
    if (expr && expr->kind == EXPR_VARIABLE)
        variable = scope_find_local(scope, expr->name);
    return variable && variable->kind == VARIABLE_PARAMETER &&
           is_owned(scope->frame.arena, *variable);
}

/* They become the site's values. */
static struct error *capture_all(const struct site_resolver *resolver,
                                 const struct evaluation *evaluation, struct arguments *arguments,
                                 struct arg_outcome *outcomes, struct site *site)
{
    struct capture_tally tally = {0};
    struct capture capture = {
        .evaluation = evaluation, .max_string = resolver->request->max_string, .tally = &tally};
    site->value_count = arguments->count;
    site->values = arena_alloc(resolver->arena, arguments->count * sizeof *site->values);
    for (size_t i = 0; i < arguments->count; i++) {
        const struct arg_spec *arg = &arguments->items[i].spec;
        bool is_kept =
            evaluation->returning &&
            (site->reads_at_entry || is_gone_by_return(evaluation->scope, &arguments->items[i]));
        struct error *error = is_kept && !expr_needs_return(evaluation, arg->expr) &&
                                      !expr_needs_return(evaluation, arg->cast.length)
                                  ? capture_at_entry(arguments, i, capture, &site->values[i])
                                  : arguments_capture(arguments, i, capture, &site->values[i]);
        if (error && capture_tally_is_over(&tally))
            return error;
        outcome_record(&outcomes[arguments->items[i].index], error);
    }
    return NULL;
}

struct error *site_values_resolve(const struct site_resolver *resolver,
                                  const struct instance *instance, const struct scope *scope,
                                  const struct operand *result, struct site *site)
{
    const struct probe_spec *spec = resolver->request->spec;
    const char *function = instance->name ? instance->name : spec->point.function;
    struct evaluation evaluation = {.request = resolver->request,
                                    .site = site,
                                    .steps = arena_alloc(resolver->arena, sizeof(size_t)),
                                    .scope = scope,
                                    .instance = instance,
                                    .space = scope->frame.space,
                                    .where = describe_where(function, resolver->arena, site)};
    site->mark_use_count = 0;
    if (result)
        evaluation = evaluation_at_return(&evaluation, *result);
    struct arguments arguments;
    TRY(arguments_expand(spec, &evaluation, &arguments));
    for (size_t i = 0; i < spec->arg_count; i++) {
        if (!spec->args[i].expr && !scope->is_described)
            outcome_record(&resolver->outcomes[i],
                           scope_explain_no_dwarf(scope, spec->args[i].span, function));
    }
    TRY(capture_all(resolver, &evaluation, &arguments, resolver->outcomes, site));

    evaluation.values = &arguments;
    evaluation.is_in_clause = true;
    struct clauses clauses = {.spec = spec,
                              .evaluation = &evaluation,
                              .values = &arguments,
                              .outcomes = resolver->outcomes + spec->arg_count,
                              .reads_at_entry = result && site->reads_at_entry};
    TRY(clauses_resolve(&clauses, site));
    if (spec->mark.count)
        TRY(clauses_resolve_mark(&clauses));
    if (spec->action_count) {
        struct arguments keys;
        TRY(clauses_expand_keys(&clauses, spec->keys, &keys));
        TRY(capture_all(resolver, &evaluation, &keys, clauses.outcomes + spec->keys.first, site));
    }
    /* Any other failure only marks a value, but this one would cost as much at every site. */
    return evaluation_check_steps(&evaluation);
}

struct error *site_values_lay_out(const struct site_resolver *resolver, struct site *site)
{
    const struct probe_spec *spec = resolver->request->spec;
    if (site->marked)
        marks_lay_out(resolver->request, site);
    if (spec->action_count) {
        site_lay_out_keys(site, resolver->arena);
        TRY(measures_admit_keys(spec, resolver->arena, site));
    } else {
        if (site->at_return && resolver->request->times_returns && site->probe->sends_events)
            site->duration = arena_copy(resolver->arena,
                                        &(struct value){.kind = VALUE_UNSIGNED,
                                                        .size = sizeof(uint64_t),
                                                        .fetch = fetch_duration(resolver->arena)},
                                        sizeof(struct value));
        site_lay_out(site, resolver->arena);
    }
    if (!site->kept || site->kept->value_count <= CAPTURE_MOST_READS)
        return NULL;
    return error_hint(error_create(ERROR_FAILED,
                                   "this probe would keep more than %d values from the entry",
                                   CAPTURE_MOST_READS),
                      "each member and element counts; name the members that you need");
}
