#include "plan/plan.h"

#include "base/buffer.h"

void plan_deinit(struct plan *plan)
{
    arena_deinit(&plan->arena);
}

struct probe *plan_add_probe(struct plan *plan, const char *event, const char *text,
                             const struct object *object)
{
    struct probe *probe = arena_alloc(&plan->arena, sizeof *probe);
    *probe = (struct probe){
        .event = event, .text = text, .object = object, .sends_events = true, .reach = REACH_SCOPE};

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

void plan_warn(struct plan *plan, const char *event, const char *format, ...)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    strings_add(&plan->warnings, &plan->arena,
                arena_printf(&plan->arena, "%s: %s", event, buffer_text(&text)));
}

bool plan_sends_events(const struct plan *plan)
{
    for (size_t i = 0; i < plan->probe_count; i++) {
        if (plan->probes[i]->sends_events)
            return true;
    }
    return false;
}

bool plan_has_sites_in(const struct plan *plan, const struct object *object)
{
    for (size_t i = 0; i < plan->probe_count; i++) {
        for (size_t j = 0; j < plan->probes[i]->site_count; j++) {
            if (plan->probes[i]->sites[j].object == object)
                return true;
        }
    }
    return false;
}
