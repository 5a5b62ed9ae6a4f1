/* Where a line's runs begin when no statement is marked: at the first of its instructions that
 * control comes to. That is exact in unoptimised code, and a good guess in the rest. */
#include "resolve/line_runs.h"

/* The line's instructions in one copy. */
struct stretch {
    struct arena scratch;
    struct runs *runs;
    size_t copy;
    bool is_optimized;
    bool *is_own;
    bool *is_start;
};

static size_t copy_with_line(struct runs *runs, size_t step)
{
    const struct body *body = runs->body;
    const struct step_source *source = &body->sources[step];
    for (size_t i = 0; !runs->marks && i < source->row_count; i++) {
        if (runs_is_mark(runs, &source->rows[i]) && !source->rows[i].is_last)
            return mark_owner_find(&runs->owners, step, &source->rows[i]).copy;
    }
    return body_copy_on_line(body, step, runs->query->line);
}

/* Saving a register does not count. */
static bool has_effect(const struct stretch *stretch, size_t step)
{
    const struct instruction *instruction = &stretch->runs->body->flow.steps[step].instruction;
    unsigned stack_pointer = stretch->runs->body->code->image->arch->stack_pointer;
    return instruction->is_call || instruction->is_jump || !instruction->falls_through ||
           (instruction->writes_memory && !(instruction->written_registers >> stack_pointer & 1));
}

static size_t block_end(const struct stretch *stretch, size_t step)
{
    const struct step *steps = stretch->runs->body->flow.steps;
    while (!steps[step].instruction.is_jump && steps[step].next == step + 1 &&
           !steps[step + 1].is_target)
        step++;
    return step + 1;
}

/* An instruction after a label that has no row of its own only seems to continue the line. */
static void disown_inherited(struct stretch *stretch)
{
    const struct body *body = stretch->runs->body;
    bool is_inherited = false;
    Dwarf_Die unit = body->code->unit;
    bool labels_get_rows = die_is_from_gcc(&unit);
    for (size_t i = 0; i < body->flow.count; i++) {
        bool has_label = body->flow.steps[i].is_target || body->flow.steps[i].is_orphan;
        is_inherited =
            body->sources[i].row_count == 0 && (is_inherited || (has_label && labels_get_rows) ||
                                                body->flow.steps[i].instruction.is_nop);
        stretch->is_own[i] &= !is_inherited;
    }
}

/* To overrule the marks takes more: gcc gives stray lines to jumps and to its own moves. */
static bool proves_a_run(const struct stretch *stretch, size_t step)
{
    const struct body *body = stretch->runs->body;
    const struct instruction *instruction = &body->flow.steps[step].instruction;
    const struct step_source *source = &body->sources[step];
    return instruction->falls_through && source->row_count && !source->own->is_statement;
}

/* An optimiser computes values wherever it likes, but calls, stores and branches only where the
 * source does. */
static void keep_blocks_with_effects(struct stretch *stretch)
{
    size_t count = stretch->runs->body->flow.count;
    bool *kept = arena_alloc(&stretch->scratch, stretch->runs->body->flow.count);
    bool any = false;
    for (size_t first = 0, end; first < count; first = end) {
        end = block_end(stretch, first);
        bool has_any = false;
        for (size_t i = first; i < end; i++)
            has_any |= stretch->is_own[i] && has_effect(stretch, i) &&
                       (!stretch->runs->marks || proves_a_run(stretch, i));
        /* A block with a mark has been seen to, wherever in it the instructions are. */
        for (size_t i = first; stretch->runs->marks && i < end; i++)
            has_any &= !stretch->runs->marks->changes[i];
        for (size_t i = first; i < end; i++)
            kept[i] = has_any && stretch->is_own[i];
        any |= has_any;
    }
    stretch->is_own = any || stretch->runs->marks ? kept : stretch->is_own;
}

/* Labels what follows any of `steps`, or a mark, as RUN_INSIDE. `restart` may be FLOW_NONE. */
static struct carried spread_from(struct stretch *stretch, const bool *steps, size_t restart)
{
    const struct flow *flow = &stretch->runs->body->flow;
    const struct carried *marks = stretch->runs->marks;
    struct carried run;
    carried_init(&run, flow, &stretch->scratch);
    run.falling_in = marks ? marks->falling_in : run.falling_in;
    for (size_t i = 0; i < flow->count; i++) {
        if (i == restart)
            run.changes[i] = RUN_OUTSIDE;
        else if (steps[i] || (marks && marks->changes[i]))
            run.changes[i] = RUN_INSIDE;
    }
    carried_spread(&run, RUN_OUTSIDE);
    return run;
}

static void find_first_steps(struct stretch *stretch)
{
    const struct flow *flow = &stretch->runs->body->flow;
    struct carried ever = spread_from(stretch, stretch->is_own, FLOW_NONE);
    bool is_entered = stretch->runs->marks != NULL;
    for (size_t i = 0; i < flow->count; i++) {
        stretch->is_start[i] = stretch->is_own[i] && ever.arriving[i] != RUN_INSIDE &&
                               ever.arriving[i] != CARRY_NOTHING;
        is_entered |= stretch->is_start[i];
    }
    /* Code that only an exception or a patched branch leads to. */
    for (size_t i = 0; !is_entered && i < flow->count; i++)
        stretch->is_start[i] = stretch->is_own[i] && ever.arriving[i] == CARRY_NOTHING;
}

static size_t first_effect_from(const struct stretch *stretch, size_t step)
{
    size_t end = block_end(stretch, step);
    while (step < end && !(stretch->is_own[step] && has_effect(stretch, step)))
        step++;
    return step < end ? step : FLOW_NONE;
}

static bool is_same_effect(const struct stretch *stretch, size_t a, size_t b)
{
    const struct body *body = stretch->runs->body;
    const struct instruction *first = &body->flow.steps[a].instruction;
    const struct instruction *second = &body->flow.steps[b].instruction;
    return first->call_target && first->call_target == second->call_target &&
           body->sources[a].own->column == body->sources[b].own->column &&
           body->sources[a].own->line == body->sources[b].own->line &&
           body->sources[a].copy == body->sources[b].copy;
}

/* An unrolled loop makes the line's first call again, from the same column. The run that it
 * belongs to begins after the line's previous effect. */
static void find_repeats(struct stretch *stretch)
{
    size_t count = stretch->runs->body->flow.count;
    size_t model = FLOW_NONE;
    for (size_t i = 0; i < count && model == FLOW_NONE; i++)
        model = stretch->is_start[i] ? first_effect_from(stretch, i) : FLOW_NONE;
    for (size_t first = 0, end; model != FLOW_NONE && first < count; first = end) {
        end = block_end(stretch, first);
        size_t start = FLOW_NONE;
        for (size_t i = first; i < end; i++) {
            if (!stretch->is_own[i])
                continue;
            start = start == FLOW_NONE ? i : start;
            if (is_same_effect(stretch, model, i))
                stretch->is_start[start] = true;
            start = has_effect(stretch, i) ? FLOW_NONE : start;
        }
    }
}

/* The steps that lead to `start` only from a run that began at another start. */
static const bool *steps_within(struct stretch *stretch, const bool *is_first, size_t start)
{
    const struct flow *flow = &stretch->runs->body->flow;
    struct carried run = spread_from(stretch, is_first, start);
    bool *is_within = arena_alloc(&stretch->scratch, stretch->runs->body->flow.count);
    for (size_t i = 0; i < flow->count; i++)
        is_within[i] =
            carried_leaving(&run, i) == RUN_INSIDE || (i + 1 == start && run.falling_in[start]);
    return is_within;
}

/* gcc loses a mark when it knows the outcome of the statement's first test, and jumps past it.
 * Where a line has no test, unmarked paths into it are other lines' that share its last steps. */
static bool can_be_skipped_into(const struct stretch *stretch)
{
    const struct body *body = stretch->runs->body;
    for (size_t i = 0; i < body->flow.count; i++) {
        size_t last = stretch->runs->marks->changes[i] ? block_end(stretch, i) - 1 : FLOW_NONE;
        if (last != FLOW_NONE && stretch->is_own[last] &&
            body->sources[last].copy == stretch->copy &&
            body->flow.steps[last].instruction.is_jump &&
            body->flow.steps[last].instruction.falls_through)
            return true;
    }
    return false;
}

/* Go flags the instructions where a statement may be said to begin, though often several. */
static bool keep_go_statements(struct stretch *stretch)
{
    const struct body *body = stretch->runs->body;
    Dwarf_Die unit = body->code->unit;
    if (!die_is_go(&unit))
        return false;
    bool *kept = arena_alloc(&stretch->scratch, body->flow.count);
    bool any = false;
    for (size_t i = 0; i < body->flow.count; i++) {
        const struct step_source *source = &body->sources[i];
        const struct instruction *instruction = &body->flow.steps[i].instruction;
        /* The jump that leaves a switch has the line of its head. */
        kept[i] = stretch->is_own[i] && source->row_count && source->own->is_statement &&
                  (!instruction->is_jump || instruction->falls_through);
        any |= kept[i];
    }
    stretch->is_own = any ? kept : stretch->is_own;
    return any;
}

static void add_stretch(struct stretch *stretch)
{
    struct runs *runs = stretch->runs;
    const struct body *body = runs->body;
    if (runs->marks && !can_be_skipped_into(stretch))
        return;
    bool is_flagged = keep_go_statements(stretch);
    if (!is_flagged)
        disown_inherited(stretch);
    if (!is_flagged && (stretch->is_optimized || runs->marks))
        keep_blocks_with_effects(stretch);
    find_first_steps(stretch);
    const bool *is_first = arena_copy(&stretch->scratch, stretch->is_start, body->flow.count);
    if (stretch->is_optimized && !runs->marks && !is_flagged)
        find_repeats(stretch);
    for (size_t i = 0; i < body->flow.count; i++) {
        if (stretch->is_start[i])
            runs_add(runs, (struct run_start){
                               .step = i,
                               .view = body->sources[i].row_count ? body->sources[i].own->view : 0,
                               .owner = {stretch->copy, true},
                               .is_within = is_first[i] ? steps_within(stretch, is_first, i) : NULL,
                               .may_be_inexact = stretch->is_optimized});
    }
}

void unmarked_runs_add(struct runs *runs)
{
    const struct body *body = runs->body;
    Dwarf_Die function = body->code->copies[body->function].copy.die;
    size_t *copies = runs_for_each_step(runs, sizeof(size_t));
    for (size_t i = 0; i < body->flow.count; i++)
        copies[i] = copy_with_line(runs, i);
    for (size_t first = 0; first < body->flow.count; first++) {
        if (copies[first] == UNIT_CODE_NONE)
            continue;
        struct stretch stretch = {.runs = runs,
                                  .copy = copies[first],
                                  .is_optimized = !die_is_unoptimized(&function) &&
                                                  !die_is_unoptimized_go(&function)};
        stretch.is_own = arena_alloc(&stretch.scratch, body->flow.count);
        stretch.is_start = arena_alloc(&stretch.scratch, body->flow.count);
        for (size_t i = first; i < body->flow.count; i++) {
            stretch.is_own[i] = copies[i] == stretch.copy;
            copies[i] = stretch.is_own[i] ? UNIT_CODE_NONE : copies[i];
        }
        /* gcc can split a function between a statement's mark and its code. */
        if (!runs->query->is_marked || !runs_is_fragment(runs, stretch.copy))
            add_stretch(&stretch);
        arena_deinit(&stretch.scratch);
    }
}
