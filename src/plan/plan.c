#include "plan/plan.h"

void plan_deinit(struct plan *plan)
{
    arena_deinit(&plan->arena);
}

struct probe *plan_add_probe(struct plan *plan, const char *event, const char *text,
                             const struct object *object)
{
    struct probe *probe = arena_alloc(&plan->arena, sizeof *probe);
    *probe = (struct probe){.event = event, .text = text, .object = object, .sends_events = true};

    plan->probes =
        arena_grow(&plan->arena, plan->probes, plan->probe_count, sizeof(struct probe *));
    plan->probes[plan->probe_count++] = probe;
    return probe;
}

const char *site_untraced_warning(struct arena *arena, const struct site *site, const char *reason)
{
    return arena_printf(arena, "%s: calls through %s are not traced: %s", site->event, site->name,
                        reason);
}

bool value_has_status(const struct value *value, enum value_status status)
{
    if (value_is_leaf(value))
        return value->fetch->status == status;
    for (size_t i = 0; i < value->child_count; i++) {
        if (value_has_status(&value->children[i], status))
            return true;
    }
    return false;
}
