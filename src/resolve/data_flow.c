#include "resolve/data_flow.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"
#include "resolve/code.h"
#include "resolve/code_facts.h"
#include "resolve/unwind.h"

/* Hidden exits of one kind, at one depth of the stack, all lead to the same steps. */
struct hub {
    size_t source; /* one of them */
    struct contents contents;
};

struct search {
    struct arena arena;
    struct data_flow *data;
    const struct image *image;
    bool *is_reached;
    bool *is_waiting;
    size_t first_waiting;
    struct hub *hubs;
    size_t hub_count;
};

static struct known stack_at(const struct data_flow *data, size_t step)
{
    return data->before[step].registers[data->arch->stack_pointer];
}

bool data_flow_may_land(const struct data_flow *data, size_t source, size_t target)
{
    enum hidden_exit exit = data->edges[source].exit;
    if (exit != EXIT_ANYWHERE)
        return exit == EXIT_TO_LANDINGS && data->edges[target].is_landing;
    struct known from = stack_at(data, source);
    struct known to = stack_at(data, target);
    return target != data->flow.entry &&
           (from.kind == KNOWN_NOTHING || to.kind == KNOWN_NOTHING || known_equal(from, to));
}

/* The value that the unwind tables give to the register that the frame is found by. */
static struct known unwound_base(const struct search *search, size_t step, unsigned *base)
{
    const struct arch *arch = search->data->arch;
    struct frame_rule rule = unwind_rule(search->image, search->data->flow.steps[step].address);
    *base = rule.base;
    return (struct known){rule.base < CONTENTS_REGISTERS ? KNOWN_ENTRY : KNOWN_NOTHING, 8,
                          arch->stack_pointer, (int32_t)(arch->entry_frame_offset - rule.offset)};
}

static bool fits_unwind_tables(const struct search *search, const struct contents *contents,
                               size_t step)
{
    unsigned base;
    struct known expected = unwound_base(search, step, &base);
    return expected.kind == KNOWN_NOTHING || contents->registers[base].kind == KNOWN_NOTHING ||
           known_equal(contents->registers[base], expected);
}

static void arrive(struct search *search, size_t step, const struct contents *contents)
{
    struct contents *before = &search->data->before[step];
    if (!search->is_reached[step])
        *before = *contents;
    else if (!contents_join(before, search->data->arch, contents))
        return;
    search->is_reached[step] = search->is_waiting[step] = true;
    search->first_waiting = SMALLER(search->first_waiting, step);
}

/* An unwinder drops a call's arguments on the way to a landing pad. */
static void arrive_unwound(struct search *search, size_t step, struct contents contents)
{
    unsigned base;
    struct known expected = unwound_base(search, step, &base);
    if (expected.kind != KNOWN_NOTHING)
        contents.registers[base] = expected;
    arrive(search, step, &contents);
}

static void leave_by_hub(struct search *search, size_t step, const struct contents *contents)
{
    const struct data_flow *data = search->data;
    for (struct hub *hub = search->hubs; hub < search->hubs + search->hub_count; hub++) {
        struct known own = stack_at(data, hub->source);
        struct known other = stack_at(data, step);
        if (data->edges[hub->source].exit == data->edges[step].exit &&
            (known_equal(own, other) ||
             (own.kind == KNOWN_NOTHING && other.kind == KNOWN_NOTHING))) {
            contents_join(&hub->contents, data->arch, contents);
            return;
        }
    }
    search->hubs =
        arena_grow(&search->arena, search->hubs, search->hub_count, sizeof *search->hubs);
    search->hubs[search->hub_count++] = (struct hub){step, *contents};
}

static void follow(struct search *search, size_t index)
{
    const struct data_flow *data = search->data;
    const struct step *step = &data->flow.steps[index];
    struct contents contents = data->before[index];
    if (data->edges[index].is_replaced)
        contents_forget(&contents, data->arch);
    contents_apply(&contents, data->arch, &step->instruction, (uint32_t)index);
    if (data->edges[index].is_replaced)
        contents_forget(&contents, data->arch);
    if (data->edges[index].exit != EXIT_NONE)
        leave_by_hub(search, index, &contents);
    if (step->target != FLOW_NONE)
        arrive(search, step->target, &contents);
    /* What comes after a call that never returns belongs to another path. */
    if (step->next != FLOW_NONE &&
        (!step->instruction.is_call || fits_unwind_tables(search, &contents, step->next)))
        arrive(search, step->next, &contents);
}

/* Returns whether there was anything to do. */
static bool follow_waiting(struct search *search)
{
    bool worked = false;
    while (search->first_waiting < search->data->flow.count) {
        size_t step = search->first_waiting++;
        if (search->is_waiting[step]) {
            search->is_waiting[step] = false;
            follow(search, step);
            worked = true;
        }
    }
    return worked;
}

static bool follow_hub(struct search *search, size_t index)
{
    const struct data_flow *data = search->data;
    bool worked = false;
    /* A prologue may have made its room, and yet not have set the frame pointer. */
    bool may_be_prologue = false;
    for (size_t step = 0; step < data->flow.count; step++) {
        const struct hub *hub = &search->hubs[index];
        may_be_prologue = step == data->flow.entry ||
                          (may_be_prologue && !data->flow.steps[step - 1].instruction.is_jump);
        if (!data_flow_may_land(data, hub->source, step))
            continue;
        if (data->edges[hub->source].exit == EXIT_TO_LANDINGS)
            arrive_unwound(search, step, hub->contents);
        else if ((search->is_reached[step] && !may_be_prologue) ||
                 fits_unwind_tables(search, &hub->contents, step))
            arrive(search, step, &hub->contents);
        worked |= follow_waiting(search);
    }
    return worked;
}

static void follow_all(struct search *search)
{
    follow_waiting(search);
    for (bool worked = true; worked;) {
        worked = false;
        for (size_t i = 0; i < search->hub_count; i++)
            worked |= follow_hub(search, i);
    }
}

static void solve(struct data_flow *data, const struct image *image)
{
    size_t count = data->flow.count;
    struct search search = {.data = data, .image = image};
    search.is_reached = arena_alloc(&search.arena, count);
    search.is_waiting = arena_alloc(&search.arena, count);
    for (size_t step = 0; step < count; step++)
        data->before[step] = contents_unknown();
    struct contents at_entry = contents_at_entry();
    arrive(&search, data->flow.entry, &at_entry);
    follow_all(&search);
    for (size_t step = 0; step < count; step++) {
        if (!search.is_reached[step] && !data->flow.steps[step].is_padding) {
            arrive_unwound(&search, step, contents_unknown());
            follow_all(&search);
        }
    }
    arena_deinit(&search.arena);
}

/* The hook keeps every argument, and the kernel turns the call into a nop. Where a call needs it,
 * the link register is saved first. */
static void ignore_entry_hook(struct flow *flow, const struct image *image)
{
    const struct arch *arch = image->arch;
    for (size_t i = flow->entry; arch->entry_hook && i < flow->count; i++) {
        struct instruction *instruction = &flow->steps[i].instruction;
        const struct symbol *callee =
            instruction->call_target
                ? symbols_containing(&image->symbols, instruction->call_target, arch->entry_hook)
                : NULL;
        if (callee && strcmp(callee->name, arch->entry_hook) == 0)
            *instruction = (struct instruction){.length = instruction->length, .is_nop = true};
        else if (instruction->is_jump || !instruction->falls_through ||
                 instruction->written_registers & register_bit(arch->stack_pointer))
            return;
    }
}

static void load(struct data_flow *data, const struct frame *frame)
{
    struct image *image = frame->image;
    CLEANUP(flow_deinit) struct flow flow = {0};
    data->function = frame->function;
    data->arch = image->arch;
    /* Go's calls keep no registers, and its runtime moves the stack. */
    Dwarf_Die unit = die_unit(&data->function);
    if (die_number(&unit, DW_AT_language, 0) != DW_LANG_Go)
        flow_load(&flow, image, &data->function, code_entry_of(&data->function));
    if (flow.count > data->capacity) {
        data->capacity = LARGER(flow.count, 2 * data->capacity);
        data->flow.steps = arena_alloc(&image->arena, data->capacity * sizeof *flow.steps);
        data->edges = arena_alloc(&image->arena, data->capacity * sizeof *data->edges);
        data->before = arena_alloc(&image->arena, data->capacity * sizeof *data->before);
    }
    data->flow.count = flow.count;
    data->flow.entry = flow.entry;
    if (flow.count == 0)
        return;
    memcpy(data->flow.steps, flow.steps, flow.count * sizeof *flow.steps);
    ignore_entry_hook(&data->flow, image);
    hidden_edges_find(&data->flow, image, frame->space != SPACE_USER, data->edges);
    solve(data, image);
}

const struct data_flow *data_flow_of(const struct frame *frame, size_t *step)
{
    struct code_facts *facts = code_facts_of(frame->image);
    if (!facts->data_flow)
        facts->data_flow = arena_alloc(&frame->image->arena, sizeof *facts->data_flow);
    struct data_flow *data = facts->data_flow;
    if (data->function.addr != frame->function.addr && frame->function.addr)
        load(data, frame);
    *step = frame->function.addr ? flow_find(&data->flow, frame->point.address) : FLOW_NONE;
    return *step == FLOW_NONE ? NULL : data;
}

bool data_flow_reloads(const struct data_flow *data, struct known address)
{
    for (size_t step = 0; step < data->flow.count; step++) {
        const struct instruction *instruction = &data->flow.steps[step].instruction;
        for (size_t i = 0; i < ARRAY_LENGTH(instruction->moves) && !instruction->pops; i++) {
            const struct move *move = &instruction->moves[i];
            if (move->kind == MOVE_LOAD &&
                known_equal(contents_address(&data->before[step], move->base, move->offset),
                            address))
                return true;
        }
    }
    return false;
}
