#include "resolve/probe.h"

#include "resolve/measures.h"

struct probe *probe_begin(const struct resolve_request *request, struct plan *plan,
                          const struct object *object, struct arg_outcome **outcomes)
{
    const struct probe_spec *spec = request->spec;
    struct probe *probe = plan_add_probe(plan, spec->point.function, spec->text, object);
    *outcomes = arena_alloc(&plan->arena, spec_part_count(spec) * sizeof **outcomes);
    measures_declare(spec, plan, probe);
    return probe;
}

static struct error *judge_outcomes(const struct probe_spec *spec, struct plan *plan,
                                    const struct probe *probe, struct arg_outcome *outcomes)
{
    for (size_t i = 0; i < spec_part_count(spec); i++) {
        const struct arg_spec *part = spec_part(spec, i);
        struct error *error = outcomes[i].first_error;
        if (error && (outcomes[i].successes == 0 || (!part->expr && probe->site_count == 1))) {
            outcomes[i].first_error = NULL;
            return error;
        }
        if (error)
            plan_warn(plan, probe->event, "'%.*s' cannot be read at every site: %s",
                      SPAN_TEXT(part->span), error->message);
    }
    return NULL;
}

/* The filter, or the operand of the action before `clause`. */
static const struct fetch *clause_of(const struct site *site, size_t clause)
{
    return clause ? site->operands[clause - 1] : site->filter;
}

/* An event would show the reason in the value's place. Here it would only be a missing hit. */
static void warn_if_unreadable(const struct probe_spec *spec, struct plan *plan,
                               const struct probe *probe, size_t clause)
{
    size_t count = 0;
    enum value_status status = STATUS_OK;
    for (size_t i = 0; i < probe->site_count; i++) {
        const struct fetch *fetch = clause_of(&probe->sites[i], clause);
        if (fetch && fetch->op == FETCH_UNAVAILABLE && fetch->status != STATUS_NOT_AT_THIS_SITE) {
            status = fetch->status;
            count++;
        }
    }
    if (!count)
        return;
    size_t term = clause ? spec->actions[clause - 1].operands.first : spec->filter.first;
    plan_warn(plan, probe->event, "'%.*s' cannot be read at %zu of %zu sites (%s), so %s there",
              SPAN_TEXT(spec->terms[term].span), count, probe->site_count, status_text(status),
              clause ? "it is left out" : "it is false");
}

/* A value with a name or a type may be there for the clauses to use. */
static void warn_if_unused(const struct probe_spec *spec, struct plan *plan,
                           const struct probe *probe)
{
    for (size_t i = 0; probe->aggregate && !spec->mark.count && i < spec->arg_count; i++) {
        const struct arg_spec *arg = &spec->args[i];
        if (!arg->name && arg->cast.kind == CAST_NONE && !arg->user_memory &&
            (!arg->expr || arg->expr->kind == EXPR_VARIABLE || arg->expr->kind == EXPR_BUILT_IN))
            plan_warn(plan, probe->event,
                      "'%.*s' is not printed, since the probe has actions; "
                      "to count by it, write: by %.*s",
                      SPAN_TEXT(arg->span), SPAN_TEXT(arg->span));
    }
}

struct error *probe_conclude(const struct probe_spec *spec, struct plan *plan,
                             const struct probe *probe, struct arg_outcome *outcomes,
                             struct error *error)
{
    if (!error)
        error = judge_outcomes(spec, plan, probe, outcomes);
    for (size_t i = 0; i < spec_part_count(spec); i++)
        error_destroy(outcomes[i].first_error);
    if (error)
        return error;
    for (size_t clause = 0; clause <= spec->action_count; clause++)
        warn_if_unreadable(spec, plan, probe, clause);
    warn_if_unused(spec, plan, probe);
    if (probe->aggregate)
        aggregate_lay_out(probe->aggregate);
    return NULL;
}
