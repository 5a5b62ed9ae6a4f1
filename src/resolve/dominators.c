#include "resolve/dominators.h"

/* A spanning tree, whose nodes move up until it is the tree of dominators. */
struct tree {
    size_t *parents;
    size_t *ranks; /* in the order of discovery, from 1 */
    size_t *order;
    size_t count;
};

static void discover(struct tree *tree, size_t step, size_t parent)
{
    if (step == FLOW_NONE || tree->ranks[step])
        return;
    tree->parents[step] = parent;
    tree->order[tree->count++] = step;
    tree->ranks[step] = tree->count;
}

static void span(struct tree *tree, const struct flow *flow)
{
    bool has_met_table = false;
    discover(tree, flow->entry, FLOW_NONE);
    for (size_t i = 0; i < tree->count; i++) {
        const struct step *step = &flow->steps[tree->order[i]];
        discover(tree, step->next, tree->order[i]);
        discover(tree, step->target, tree->order[i]);
        if (!step->instruction.is_indirect_jump || has_met_table)
            continue;
        has_met_table = true;
        for (size_t j = 0; j < flow->count; j++)
            discover(tree, flow->steps[j].is_orphan ? j : FLOW_NONE, tree->order[i]);
    }
}

/* Returns whether the edge moved `to`. */
static bool apply_edge(struct tree *tree, size_t from, size_t to)
{
    if (to == FLOW_NONE || tree->parents[to] == FLOW_NONE)
        return false;
    size_t common = tree->parents[to];
    while (common != from) {
        if (tree->ranks[common] > tree->ranks[from])
            common = tree->parents[common];
        else
            from = tree->parents[from];
    }
    bool moves = common != tree->parents[to];
    tree->parents[to] = common;
    return moves;
}

size_t *dominators_find(const struct flow *flow, struct arena *arena)
{
    size_t size = flow->count * sizeof(size_t);
    struct tree tree = {arena_alloc(arena, size), arena_alloc(arena, size),
                        arena_alloc(arena, size), 0};
    for (size_t i = 0; i < flow->count; i++)
        tree.parents[i] = FLOW_NONE;
    span(&tree, flow);
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < tree.count; i++) {
            size_t step = tree.order[i];
            again |= apply_edge(&tree, step, flow->steps[step].next);
            again |= apply_edge(&tree, step, flow->steps[step].target);
        }
    }
    return tree.parents;
}

bool dominates(const size_t *dominators, size_t earlier, size_t step)
{
    while (step != FLOW_NONE && step != earlier)
        step = dominators[step];
    return step == earlier;
}
