#include "resolve/inlined_entries.h"

#include <dwarf.h>

#include "resolve/entry_edges.h"
#include "resolve/lines.h"

/* One inlined copy, in the flow of the function around it. */
struct inlined {
    struct arena scratch;
    const struct flow *flow;
    struct instance instance;
    bool *owns;                     /* for each step */
    const struct instances *stated; /* all of its function's in this flow, as DWARF gives them */
    struct instances *refined;
    struct arena *arena;
};

static bool *new_marks(struct inlined *copy)
{
    return arena_alloc(&copy->scratch, copy->flow->count);
}

static bool has_marked_entry(const struct instance *instance)
{
    Dwarf_Die die = instance->die;
    return dwarf_hasattr(&die, DW_AT_entry_pc);
}

/* Returns whether the copy has any instruction. */
static bool mark_own_steps(struct inlined *copy)
{
    const struct flow *flow = copy->flow;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    bool any = false;
    copy->owns = new_marks(copy);
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(&copy->instance.die, next, &base, &start, &end)) > 0;) {
        /* An empty range is all that is left where a copy begins with a test that was folded away.
         */
        if (start == end && !has_marked_entry(&copy->instance) &&
            flow_find(flow, start) != FLOW_NONE)
            copy->owns[flow_find(flow, start)] = true;
        for (size_t i = flow_find(flow, start); i < flow->count && flow->steps[i].address < end;
             i++) {
            /* The padding before a caller's loop is often counted to the copy at its top. */
            copy->owns[i] = !flow->steps[i].instruction.is_nop;
            any = any || copy->owns[i];
        }
    }
    return any;
}

/* A way back that stays inside the copy is its own loop. One that passes through the caller's
 * code is the caller's loop, and makes a new call. */
static const bool *steps_within(struct inlined *copy, const bool *entries)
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

static bool has_indirect_jump(const struct flow *flow, const bool *among, const bool *except)
{
    for (size_t i = 0; i < flow->count; i++) {
        if (among[i] && !(except && except[i]) && flow->steps[i].instruction.is_indirect_jump)
            return true;
    }
    return false;
}

/* The steps that control can reach from the function's entry, stopping at each of `barriers`. */
static bool *steps_before(struct inlined *copy, const bool *barriers)
{
    const struct flow *flow = copy->flow;
    bool *reached = new_marks(copy);
    flow_spread(flow, flow->entry, barriers, false, reached);
    /* Orphans are taken for the cases of a switch: the copy's own, if it has one. */
    if (has_indirect_jump(flow, reached, barriers)) {
        bool has_own_switch = has_indirect_jump(flow, copy->owns, NULL);
        for (size_t i = 0; i < flow->count; i++) {
            if (flow->steps[i].is_orphan && !(copy->owns[i] && has_own_switch))
                flow_spread(flow, i, barriers, false, reached);
        }
    }
    return reached;
}

/* The copy's steps that control can reach before any other of them. */
static bool *first_steps(struct inlined *copy)
{
    bool *first = steps_before(copy, copy->owns);
    for (size_t i = 0; i < copy->flow->count; i++)
        first[i] = first[i] && copy->owns[i];
    return first;
}

static bool any_marked(const bool *marks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (marks[i])
            return true;
    }
    return false;
}

/* When gcc threads a jump into the middle of a copy, that way in gets no mark. It shows as one
 * of the copy's statements that control can reach without passing any entry. */
static bool can_be_bypassed(struct inlined *copy)
{
    const struct flow *flow = copy->flow;
    bool *is_entry = new_marks(copy);
    for (size_t i = 0; i < copy->stated->count; i++) {
        size_t entry = flow_find(flow, copy->stated->items[i].entry.address);
        if (entry != FLOW_NONE)
            is_entry[entry] = true;
    }
    const bool *reached = steps_before(copy, is_entry);
    Dwarf_Die unit = die_unit(&copy->instance.function);
    struct lines lines = lines_of(&unit);
    for (size_t i = 0; i < flow->count; i++) {
        if (reached[i] && copy->owns[i] && !is_entry[i] &&
            lines_start_statement_at(&lines, flow->steps[i].address))
            return true;
    }
    return false;
}

static void refine_copy(struct inlined *copy, size_t stated_entry)
{
    bool marked = has_marked_entry(&copy->instance);
    /* From gcc, with neither a mark nor code, it is the husk of a copy that is described elsewhere.
     */
    if (!mark_own_steps(copy) && !marked && die_is_from_gcc(&copy->instance.function))
        return;
    copy->instance.may_be_inexact =
        marked ? can_be_bypassed(copy) : !die_is_unoptimized(&copy->instance.function);
    bool *entries = marked ? new_marks(copy) : first_steps(copy);
    if (!any_marked(entries, copy->flow->count))
        entries[stated_entry] = true;
    const bool *within = steps_within(copy, entries);
    for (size_t i = 0; i < copy->flow->count; i++) {
        if (entries[i])
            entry_edges_add(copy->flow, i, within, copy->instance, copy->refined, copy->arena);
    }
}

/* gcc merges two copies that end alike, and leaves one as a bare jump to the other's entry. */
static bool jumps_to_other_entry(const struct instances *instances, const struct instance *instance,
                                 const struct instruction *first)
{
    if (!first->is_jump || first->falls_through || !has_marked_entry(instance))
        return false;
    for (size_t i = 0; i < instances->count; i++) {
        const struct instance *other = &instances->items[i];
        if (other != instance && other->kind == INSTANCE_INLINED &&
            other->entry.address == first->jump_target)
            return true;
    }
    return false;
}

void inlined_entries_refine(const struct instances *stated, const struct flow *flow,
                            struct instances *refined, struct arena *arena)
{
    for (size_t i = 0; i < stated->count; i++) {
        const struct instance *instance = &stated->items[i];
        size_t entry = instance->kind == INSTANCE_INLINED ? flow_find(flow, instance->entry.address)
                                                          : FLOW_NONE;
        if (!flow->steps || entry == FLOW_NONE) {
            instances_add(refined, arena, *instance);
        } else if (!jumps_to_other_entry(stated, instance, &flow->steps[entry].instruction)) {
            struct inlined copy = {.flow = flow,
                                   .instance = *instance,
                                   .stated = stated,
                                   .refined = refined,
                                   .arena = arena};
            refine_copy(&copy, entry);
            arena_deinit(&copy.scratch);
        }
    }
}
