#include "run/shifts.h"

#include "plan/walk.h"
#include "run/register_use.h"

static bool keeps_registers(const struct point *point, const struct shift *shift)
{
    struct register_uses uses = register_uses_of(point);
    for (size_t i = 0; i < REGISTER_USE_COUNT; i++) {
        if (uses.at_entry.bits[i] &&
            (i >= SHIFT_REGISTERS || shift->sources[i].holder == NO_REGISTER))
            return false;
    }
    /* The kernel takes the return address from the top of the stack. */
    unsigned stack_pointer = point_object(point)->arch->stack_pointer;
    struct register_source source = shift->sources[stack_pointer];
    return source.holder == stack_pointer && !(point->return_site && source.added);
}

/* `next` may be NULL. */
static bool can_shift(const struct point *point, const struct point *next)
{
    const struct site *first = point->sites[0];
    for (size_t i = 0; i < point->site_count; i++) {
        /* A stack would show the instruction. */
        if (!point->sites[i]->shift || site_calls(point->sites[i], ROUTINE_USER_STACK))
            return false;
    }
    /* Events would change their order. */
    bool passes_another = next && point_object(next)->fd == first->object->fd &&
                          next->sites[0]->address - first->address <= first->shift->distance;
    return !passes_another && keeps_registers(point, first->shift);
}

static bool offers_shifts(const struct plan *plan)
{
    for (size_t i = 0; i < plan->probe_count; i++) {
        const struct probe *probe = plan->probes[i];
        for (const struct site *site = probe->sites; site < probe->sites + probe->site_count;
             site++) {
            for (size_t j = 0; j <= site->exit_count; j++) {
                if (j ? site->exits[j - 1].shift : site->shift)
                    return true;
            }
        }
    }
    return false;
}

void shifts_settle(struct plan *plan)
{
    if (!offers_shifts(plan))
        return;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct points points;
    points_init(&points, &arena, plan);
    for (size_t i = 0; i < points.count; i++) {
        const struct point *point = &points.items[i];
        if (can_shift(point, i + 1 < points.count ? point + 1 : NULL))
            continue;
        /* They are the plan's own. */
        for (size_t j = 0; j < point->site_count; j++)
            ((struct site *)point->sites[j])->shift = NULL;
    }
}
