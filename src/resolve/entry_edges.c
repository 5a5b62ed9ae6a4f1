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
        struct instance moved = instance;
        moved.approach = (struct approach){.address = step->address,
                                           .instruction = step->instruction,
                                           .by_jumping = step->target == index};
        struct instruction *effects = &moved.approach.instruction;
        effects->written_registers |= instance.approach.instruction.written_registers;
        effects->writes_memory |= instance.approach.instruction.writes_memory;
        /* Control always goes on from these, so the instructions before them serve as well. */
        if ((effects->is_nop || effects->loses_result) && instruction_is_poor_site(effects) &&
            edges_to(flow, i, is_within).approachable)
            add_approaches(flow, i, is_within, moved, instances, arena);
        else
            instances_add(instances, arena, moved);
    }
}

/* The first step after `entry` that can take a probe, if only `entry` leads there and no memory is
 * written on the way. `*updates` is set if a register gets a value that is made from its old one.
 */
static struct approach step_past(const struct flow *flow, size_t entry, bool *updates)
{
    struct approach past = {.is_past = true};
    const struct step *step = &flow->steps[entry];
    do {
        const struct instruction *skipped = &step->instruction;
        if (!skipped->loses_result || skipped->writes_memory || step->next == FLOW_NONE ||
            flow->steps[step->next].is_target)
            return (struct approach){0};
        uint64_t read = skipped->consumed_registers;
        for (const struct move *move = skipped->moves; move < skipped->moves + 2; move++)
            read |= move->kind == MOVE_NONE ? 0 : register_bit(move->base);
        *updates |= (read & skipped->written_registers) != 0;
        past.instruction.written_registers |= skipped->written_registers;
        step = &flow->steps[step->next];
    } while (instruction_is_poor_site(&step->instruction));
    past.address = step->address;
    return past;
}

/* A linker leaves nops for the instructions that it does not need, even at the top of a loop. */
static size_t before_nops(const struct flow *flow, size_t step, const bool *is_within)
{
    while (step && !flow->steps[step].is_target && is_within[step - 1] &&
           flow->steps[step - 1].instruction.is_nop && flow->steps[step - 1].next == step)
        step--;
    return step;
}

void entry_edges_add(const struct flow *flow, size_t entry, const bool *is_within,
                     struct instance instance, struct instances *instances, struct arena *arena)
{
    const struct step *step = &flow->steps[entry];
    size_t top = before_nops(flow, entry, is_within);
    struct edges edges = edges_to(flow, top, is_within);
    instance.entry.address = step->address;
    bool updates = false;
    struct approach past = edges.inner ? (struct approach){0} : step_past(flow, entry, &updates);
    /* A register that is only overwritten holds nothing that is still needed. */
    if (past.address && !(updates && edges.approachable)) {
        instance.may_be_inexact |= flow->has_indirect_jump;
        instance.approach = past;
    } else if ((edges.inner || instruction_is_poor_site(&step->instruction)) &&
               edges.approachable) {
        /* A jump table could lead to the entry too, past every approach. */
        instance.may_be_inexact |= flow->has_indirect_jump;
        add_approaches(flow, top, is_within, instance, instances, arena);
        return;
    }
    instance.entry_in_loop = edges.inner > 0;
    instances_add(instances, arena, instance);
}
