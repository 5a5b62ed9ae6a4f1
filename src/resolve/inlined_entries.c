#include "resolve/inlined_entries.h"

#include "resolve/flow.h"

/* One inlined copy, in the flow of the function around it. */
struct copy {
    struct arena scratch;
    const struct flow *flow;
    struct instance instance;
    bool *owns; /* for each step */
    struct instances *refined;
    struct arena *arena;
};

static bool *new_marks(struct copy *copy)
{
    return arena_alloc(&copy->scratch, copy->flow->count);
}

/* Returns whether the copy has any instruction. */
static bool mark_own_steps(struct copy *copy)
{
    const struct flow *flow = copy->flow;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    bool any = false;
    copy->owns = new_marks(copy);
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(&copy->instance.die, next, &base, &start, &end)) > 0;) {
        for (size_t i = flow_find(flow, start); i < flow->count && flow->steps[i].address < end;
             i++) {
            /* The padding before a caller's loop is often counted to the copy at its top. */
            copy->owns[i] = !flow->steps[i].instruction.is_nop;
            any = any || copy->owns[i];
        }
    }
    return any;
}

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

/* `is_within` marks the steps from which an edge to `entry` continues a call. */
static void add_entry(struct copy *copy, size_t entry, const bool *is_within)
{
    const struct flow *flow = copy->flow;
    size_t inner_edges = 0;
    size_t outer_edges = 0;
    bool approachable = entry != flow->entry;
    for (size_t i = 0; i < flow->count; i++) {
        if (!leads_to(&flow->steps[i], entry))
            continue;
        inner_edges += is_within[i];
        outer_edges += !is_within[i];
        approachable = approachable && (is_within[i] || can_be_approach(&flow->steps[i]));
    }

    struct instance instance = copy->instance;
    instance.entry.address = flow->steps[entry].address;
    if (inner_edges == 0 || outer_edges == 0 || !approachable) {
        instance.entry_in_loop = inner_edges > 0;
        instances_add(copy->refined, copy->arena, instance);
        return;
    }
    for (size_t i = 0; i < flow->count; i++) {
        const struct step *step = &flow->steps[i];
        if (leads_to(step, entry) && !is_within[i]) {
            instance.approach =
                (struct approach){step->address, step->instruction, step->target == entry};
            instances_add(copy->refined, copy->arena, instance);
        }
    }
}

/* A way back that stays inside the copy is its own loop. One that passes through the caller's
 * code is the caller's loop, and makes a new call. */
static const bool *steps_within(struct copy *copy, const bool *entries)
{
    const struct flow *flow = copy->flow;
    bool *passable = new_marks(copy);
    bool *within = new_marks(copy);
    for (size_t i = 0; i < flow->count; i++)
        passable[i] = copy->owns[i] || flow->steps[i].instruction.is_nop;
    for (size_t i = 0; i < flow->count; i++) {
        if (entries[i])
            flow_spread(flow, i, passable, true, within);
    }
    for (size_t i = 0; i < flow->count; i++)
        within[i] = within[i] && passable[i];
    return within;
}

static bool has_indirect_jump(const struct copy *copy, const bool *among, bool owned)
{
    for (size_t i = 0; i < copy->flow->count; i++) {
        if (among[i] && copy->owns[i] == owned && copy->flow->steps[i].instruction.is_indirect_jump)
            return true;
    }
    return false;
}

/* The copy's steps that control can reach before any other of them. */
static bool *first_steps(struct copy *copy)
{
    const struct flow *flow = copy->flow;
    bool *reached = new_marks(copy);
    flow_spread(flow, flow->entry, copy->owns, false, reached);
    /* Orphans are taken for the cases of a switch: the copy's own, if it has one. */
    if (has_indirect_jump(copy, reached, false)) {
        bool has_own_switch = has_indirect_jump(copy, copy->owns, true);
        for (size_t i = 0; i < flow->count; i++) {
            if (flow->steps[i].is_orphan && !(copy->owns[i] && has_own_switch))
                flow_spread(flow, i, copy->owns, false, reached);
        }
    }
    for (size_t i = 0; i < flow->count; i++)
        reached[i] = reached[i] && copy->owns[i];
    return reached;
}

static bool any_marked(const bool *marks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (marks[i])
            return true;
    }
    return false;
}

static void refine_copy(struct copy *copy, size_t stated_entry)
{
    bool marked = instance_has_marked_entry(&copy->instance);
    /* With neither a mark nor code, it is the husk of a copy that is described elsewhere. */
    if (!mark_own_steps(copy) && !marked)
        return;
    bool *entries = marked ? new_marks(copy) : first_steps(copy);
    if (!any_marked(entries, copy->flow->count))
        entries[stated_entry] = true;
    const bool *within = steps_within(copy, entries);
    for (size_t i = 0; i < copy->flow->count; i++) {
        if (entries[i])
            add_entry(copy, i, within);
    }
}

/* gcc merges two copies that end alike, and leaves one as a bare jump to the other's entry. */
static bool jumps_to_other_entry(const struct instances *instances, const struct instance *instance,
                                 const struct instruction *first)
{
    if (!first->is_jump || first->falls_through || !instance_has_marked_entry(instance))
        return false;
    for (size_t i = 0; i < instances->count; i++) {
        const struct instance *other = &instances->items[i];
        if (other != instance && other->kind == INSTANCE_INLINED &&
            other->entry.address == first->jump_target)
            return true;
    }
    return false;
}

void inlined_entries_refine(struct instances *instances, struct arena *arena,
                            const struct image *image)
{
    struct instances refined = {0};
    CLEANUP(flow_deinit) struct flow flow = {0};
    const void *loaded_function = NULL;
    for (size_t i = 0; i < instances->count; i++) {
        struct instance *instance = &instances->items[i];
        bool inlined = instance->kind == INSTANCE_INLINED;
        if (inlined && instance->function.addr != loaded_function) {
            flow_load(&flow, image, &instance->function, instance->function_entry);
            loaded_function = instance->function.addr;
        }
        size_t entry = inlined ? flow_find(&flow, instance->entry.address) : FLOW_NONE;
        if (entry == FLOW_NONE) {
            instances_add(&refined, arena, *instance);
        } else if (!jumps_to_other_entry(instances, instance, &flow.steps[entry].instruction)) {
            struct copy copy = {
                .flow = &flow, .instance = *instance, .refined = &refined, .arena = arena};
            refine_copy(&copy, entry);
            arena_deinit(&copy.scratch);
        }
    }
    *instances = refined;
}
