#include "resolve/entry_edges.h"

static bool leads_to(const struct step *step, size_t index)
{
    return step->next == index || step->target == index;
}

static bool can_be_approach(const struct step *step)
{
    const struct instruction *instruction = &step->instruction;
    return !instruction->is_jump || !instruction->falls_through || instruction->taken_if.any ||
           instruction->taken_if.differ;
}

struct edges {
    size_t inner;
    size_t outer;
    bool approachable;
};

static struct edges edges_to(const struct flow *flow, size_t index, const bool *is_within)
{
    struct edges edges = {.approachable = index != flow->entry};
    for (size_t i = 0; i < flow->count; i++) {
        if (!leads_to(&flow->steps[i], index))
            continue;
        edges.inner += is_within[i];
        edges.outer += !is_within[i];
        edges.approachable &= is_within[i] || can_be_approach(&flow->steps[i]);
    }
    edges.approachable &= edges.outer > 0;
    return edges;
}

static void add_approaches(const struct flow *flow, size_t index, const bool *is_within,
                           struct instance instance, struct instances *instances,
                           struct arena *arena)
{
    for (size_t i = 0; i < flow->count; i++) {
        const struct step *step = &flow->steps[i];
        if (!leads_to(step, index) || is_within[i])
            continue;
        /* A nop changes nothing, so the instructions before it serve as well. */
        if (step->instruction.is_nop && instruction_is_poor_site(&step->instruction) &&
            edges_to(flow, i, is_within).approachable) {
            add_approaches(flow, i, is_within, instance, instances, arena);
            continue;
        }
        instance.approach = (struct approach){.address = step->address,
                                              .instruction = step->instruction,
                                              .by_jumping = step->target == index};
        instances_add(instances, arena, instance);
    }
}

void entry_edges_add(const struct flow *flow, size_t entry, const bool *is_within,
                     struct instance instance, struct instances *instances, struct arena *arena)
{
    const struct step *step = &flow->steps[entry];
    struct edges edges = edges_to(flow, entry, is_within);
    instance.entry.address = step->address;
    if ((edges.inner || instruction_is_poor_site(&step->instruction)) && edges.approachable) {
        /* A jump table could lead to the entry too, past every approach. */
        instance.may_be_inexact |= flow->has_indirect_jump;
        add_approaches(flow, entry, is_within, instance, instances, arena);
        return;
    }
    instance.entry_in_loop = edges.inner > 0;
    instances_add(instances, arena, instance);
}
