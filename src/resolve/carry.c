#include "resolve/carry.h"

/* Returns whether `*label` changed. */
static bool merge(uint32_t *label, uint32_t arriving)
{
    if (arriving == CARRY_NOTHING || *label == arriving || *label == CARRY_MIXED)
        return false;
    *label = *label == CARRY_NOTHING ? arriving : CARRY_MIXED;
    return true;
}

void carried_init(struct carried *carried, const struct flow *flow, struct arena *arena)
{
    size_t size = flow->count * sizeof(uint32_t);
    *carried = (struct carried){flow, arena_alloc(arena, size), arena_alloc(arena, size),
                                arena_alloc(arena, size)};
}

void carried_spread(struct carried *carried, uint32_t initial)
{
    const struct flow *flow = carried->flow;
    uint32_t *labels = carried->arriving;
    uint32_t from_tables = CARRY_NOTHING;
    labels[flow->entry] = initial;
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < flow->count; i++) {
            const struct step *step = &flow->steps[i];
            if (step->is_orphan)
                merge(&labels[i], from_tables);
            uint32_t leaving = carried_leaving(carried, i);
            if (step->next != FLOW_NONE)
                merge(&labels[step->next],
                      carried->falling_in[step->next] ? carried->falling_in[step->next] : leaving);
            if (step->target != FLOW_NONE)
                again |= merge(&labels[step->target], leaving) && step->target <= i;
            if (step->instruction.is_indirect_jump)
                again |= merge(&from_tables, leaving);
        }
    }
}
