#include "resolve/stores.h"

enum {
    LARGEST_SCALAR = 8,
    MOST_BYTES_CHECKED = 8
};

/* The size is 0 if the step stores nothing. A pair of registers is stored side by side. */
static struct frame_part stored_by(const struct data_flow *data, size_t step)
{
    const struct move *move = data->flow.steps[step].instruction.moves;
    if (move->kind != MOVE_STORE)
        return (struct frame_part){0};
    unsigned size = move->size + (move[1].kind == MOVE_STORE ? move[1].size : 0U);
    return (struct frame_part){contents_address(&data->before[step], move->base, move->offset),
                               LARGER(size, 1U)};
}

static bool overlap(struct frame_part a, struct frame_part b)
{
    int64_t distance = (int64_t)a.address.offset - b.address.offset;
    return known_same_base(a.address, b.address) &&
           (distance >= 0 ? (uint64_t)distance < b.size : (uint64_t)-distance < a.size);
}

/* Through a pointer, in the step itself or in a function that it calls. */
static bool may_store_unseen(const struct data_flow *data, size_t step, struct frame_part part)
{
    const struct instruction *instruction = &data->flow.steps[step].instruction;
    struct known address = stored_by(data, step).address;
    if (data->edges[step].is_replaced)
        return true;
    if (!instruction->writes_memory || known_same_base(address, part.address))
        return false;
    struct contents after = data->before[step];
    contents_apply(&after, data->arch, instruction, (uint32_t)step);
    return after.stack_escaped || known_is_stack(data->arch, address);
}

struct walk {
    const struct data_flow *data;
    bool *is_reached;
    size_t *waiting;
    size_t count;
    bool has_left_to_landings;
};

static struct walk walk_create(const struct data_flow *data, struct arena *arena)
{
    return (struct walk){.data = data,
                         .is_reached = arena_alloc(arena, data->flow.count),
                         .waiting = arena_alloc(arena, data->flow.count * sizeof(size_t))};
}

static void reach(struct walk *walk, size_t step)
{
    if (step != FLOW_NONE && !walk->is_reached[step]) {
        walk->is_reached[step] = true;
        walk->waiting[walk->count++] = step;
    }
}

static void reach_successors(struct walk *walk, size_t step)
{
    const struct data_flow *data = walk->data;
    enum hidden_exit exit = data->edges[step].exit;
    reach(walk, data->flow.steps[step].next);
    reach(walk, data->flow.steps[step].target);
    if (exit == EXIT_NONE || (exit == EXIT_TO_LANDINGS && walk->has_left_to_landings))
        return;
    walk->has_left_to_landings |= exit == EXIT_TO_LANDINGS;
    for (size_t target = 0; target < data->flow.count; target++) {
        if (data_flow_may_land(data, step, target))
            reach(walk, target);
    }
}

static bool can_bypass(const struct data_flow *data, struct frame_part part, bool counts_unseen,
                       size_t goal)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct walk walk = walk_create(data, &arena);
    reach(&walk, data->flow.entry);
    while (walk.count && !walk.is_reached[goal]) {
        size_t step = walk.waiting[--walk.count];
        if (!overlap(stored_by(data, step), part) &&
            !(counts_unseen && may_store_unseen(data, step, part)))
            reach_successors(&walk, step);
    }
    return walk.is_reached[goal];
}

/* Padding is never written, so only the bytes where some store begins are asked about. A struct
 * may also be filled by memcpy. */
bool stores_on_every_path(const struct data_flow *data, struct frame_part part, size_t step)
{
    int32_t checked[MOST_BYTES_CHECKED];
    size_t count = 0;
    for (size_t i = 0; i < data->flow.count && count < MOST_BYTES_CHECKED; i++) {
        struct frame_part byte = stored_by(data, i);
        if (!overlap(byte, part))
            continue;
        byte.address.offset = LARGER(byte.address.offset, part.address.offset);
        byte.size = 1;
        size_t earlier = 0;
        while (earlier < count && checked[earlier] != byte.address.offset)
            earlier++;
        if (earlier < count)
            continue;
        checked[count++] = byte.address.offset;
        if (can_bypass(data, byte, part.size > LARGEST_SCALAR, step))
            return false;
    }
    return count > 0 || !can_bypass(data, part, true, step);
}

bool stores_on_some_path(const struct data_flow *data, struct frame_part part, size_t step)
{
    /* Code that is reached in an unknown way has this set too. */
    if (data->before[step].stack_escaped && data->before[step].memory_changed)
        return true;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct walk walk = walk_create(data, &arena);
    for (size_t i = 0; i < data->flow.count; i++) {
        if (overlap(stored_by(data, i), part) || may_store_unseen(data, i, part))
            reach_successors(&walk, i);
    }
    while (walk.count && !walk.is_reached[step])
        reach_successors(&walk, walk.waiting[--walk.count]);
    return walk.is_reached[step];
}
