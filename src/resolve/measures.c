#include "resolve/measures.h"

#include <inttypes.h>

#include "plan/keys.h"

_Static_assert((int)SPEC_MOST_ACTIONS <= (int)SITE_MOST_OPERANDS, "each action has an operand");

void measures_declare(const struct probe_spec *spec, struct plan *plan, struct probe *probe)
{
    struct arena *arena = &plan->arena;
    probe->sends_events = !spec_has_actions(spec);
    if (!spec->action_count)
        return;
    struct aggregate aggregate = {
        .index = plan->aggregate_count++,
        .measures = arena_alloc(arena, spec->action_count * sizeof(struct measure)),
        .measure_count = spec->action_count,
    };
    for (size_t i = 0; i < spec->action_count; i++) {
        const struct action_spec *action = &spec->actions[i];
        aggregate.measures[i] = (struct measure){
            .verb = action->verb,
            .text = arena_printf(arena, "%.*s", SPAN_TEXT(action->span)),
            .expr = action->operands.count
                        ? arena_printf(arena, "%.*s",
                                       SPAN_TEXT(spec->terms[action->operands.first].span))
                        : "",
        };
    }
    probe->aggregate = arena_copy(arena, &aggregate, sizeof aggregate);
}

struct error *measure_admit(struct measure *measure, struct span span, struct operand operand)
{
    bool is_signed = operand.type->is_signed;
    measure->is_signed |= is_signed;
    measure->is_duration |= operand.is_duration;
    measure->magnitude_bits =
        LARGER(measure->magnitude_bits, 8 * (unsigned)operand.type->size - is_signed);
    if (!measure->is_signed || measure->magnitude_bits < 64)
        return NULL;
    return error_hint(error_at(ERROR_FAILED, span,
                               "'%.*s' is signed at one site, and has 64 unsigned bits at another",
                               SPAN_TEXT(span)),
                      "give it one type for all, as in (%.*s):s64", SPAN_TEXT(span));
}

struct error *measure_set_bounds(struct measure *measure, const struct action_spec *action,
                                 int64_t low, int64_t high, int64_t step)
{
    static const char form[] = "write lhist(VALUE, LOW, HIGH, STEP), as in lhist(n, 0, 100, 10)";
    if (low >= high)
        return error_hint(error_at(ERROR_USAGE, action->span, "lhist's HIGH must be above its LOW"),
                          form);
    if (step <= 0)
        return error_hint(error_at(ERROR_USAGE, action->span, "lhist's STEP must be 1 or more"),
                          form);
    uint64_t last = (uint64_t)high - (uint64_t)low - 1;
    if (last / (uint64_t)step >= MEASURE_MOST_STEPS)
        return error_hint(error_at(ERROR_USAGE, action->span,
                                   "this lhist would have %" PRIu64 " buckets, and the limit is %d",
                                   last / (uint64_t)step + 1, MEASURE_MOST_STEPS),
                          "use a STEP of %" PRIu64 " or more, or hist() or quantiles()",
                          last / MEASURE_MOST_STEPS + 1);
    measure->low = low;
    measure->high = high;
    measure->step = (uint64_t)step;
    return NULL;
}

struct error *measures_admit_keys(const struct probe_spec *spec, struct arena *arena,
                                  struct site *site)
{
    struct aggregate *aggregate = site->probe->aggregate;
    keys_find_shape(site, arena, &aggregate->key_shapes, &aggregate->key_shape_count);
    if (!site->value_count)
        return NULL;
    aggregate->largest_key = LARGER(aggregate->largest_key, site->largest_size);
    if (site->largest_size <= KEY_MOST_BYTES)
        return NULL;
    struct span span = spec->terms[spec->keys.first].span;
    span.length = spec->clauses.start + spec->clauses.length - span.start;
    return error_hint(
        error_at(ERROR_USAGE, span,
                 "this key is too large: it can take %u bytes, and the limit is %d",
                 site->largest_size, KEY_MOST_BYTES),
        "use fewer values, or shorter strings: name:string(64), or a lower --max-string");
}
