#include "resolve/line_runs.h"

#include "resolve/carry.h"
#include "resolve/entry_edges.h"
#include "resolve/mark_owner.h"

/* Labels for carry_labels: whether a run of the line is under way. */
enum {
    OUTSIDE = 1,
    INSIDE
};

struct runs {
    struct arena scratch;
    const struct body *body;
    const struct line_query *query;
    unsigned first_line; /* of the function that has the line */
    unsigned end_line;
    struct instances *instances;
    struct arena *arena;
};

static void *new_for_each_step(struct runs *runs, size_t size)
{
    return arena_alloc(&runs->scratch, runs->body->flow.count * size);
}

static bool is_inside_wanted_function(const struct runs *runs, size_t copy)
{
    const struct unit_copy *copies = runs->body->code->copies;
    for (size_t i = copy; runs->query->function && i != UNIT_CODE_NONE; i = copies[i].parent) {
        Dwarf_Die die = copies[i].copy.die;
        if (die_is_named(&die, runs->query->function))
            return true;
    }
    return !runs->query->function;
}

static void add_run(struct runs *runs, size_t step, unsigned view, struct mark_owner owner,
                    const bool *is_within, bool may_be_inexact)
{
    const struct body *body = runs->body;
    if (!is_inside_wanted_function(runs, owner.copy))
        return;
    struct copy copy = body->code->copies[owner.copy].copy;
    struct instance instance = copy_instance(&copy);
    instance.position = body_position(body, owner.copy, step, runs->query->line);
    instance.entry.view = view;
    instance.locations_unknown = !owner.is_certain;
    instance.may_be_inexact = may_be_inexact || body->flow_is_guessed;
    entry_edges_add(&body->flow, step, is_within, instance, runs->instances, runs->arena);
}

static bool is_mark(const struct runs *runs, const struct row *row)
{
    return row->is_statement && row->line == runs->query->line.line &&
           row->file == runs->query->line.file;
}

/* A statement of an inlined callee does not end the run; one of the same function does. */
static uint32_t label_after(const struct runs *runs, const struct row *row, uint32_t label)
{
    if (is_mark(runs, row))
        return INSIDE;
    bool leaves = row->is_statement && row->file == runs->query->line.file &&
                  row->line >= runs->first_line && row->line < runs->end_line;
    return leaves ? OUTSIDE : label;
}

static bool is_fragment(const struct runs *runs, size_t index)
{
    struct copy copy = runs->body->code->copies[index].copy;
    return copy_is_fragment(runs->body->code->image, &copy);
}

/* What is known, at each step, about the statements that control has passed. */
struct history {
    uint32_t *run;     /* INSIDE while the last statement was on the line */
    uint32_t *ever;    /* INSIDE once any was */
    bool *run_goes_on; /* the run is INSIDE when control leaves the step */
    bool is_entered;   /* some path from the function's entry begins a run */
    bool has_any_mark;
};

static struct history trace_statements(struct runs *runs)
{
    const struct body *body = runs->body;
    uint32_t *run_changes = new_for_each_step(runs, sizeof(uint32_t));
    uint32_t *ever_changes = new_for_each_step(runs, sizeof(uint32_t));
    for (size_t i = 0; i < body->flow.count; i++) {
        const struct step_source *source = &body->sources[i];
        for (const struct row *row = source->rows; row < source->rows + source->row_count; row++) {
            run_changes[i] = label_after(runs, row, run_changes[i]);
            ever_changes[i] = is_mark(runs, row) ? INSIDE : ever_changes[i];
        }
    }
    struct history history = {
        .run = carry_labels(&body->flow, &runs->scratch, OUTSIDE, run_changes),
        .ever = carry_labels(&body->flow, &runs->scratch, OUTSIDE, ever_changes),
        .run_goes_on = new_for_each_step(runs, sizeof(bool)),
    };
    for (size_t i = 0; i < body->flow.count; i++) {
        history.run_goes_on[i] = (run_changes[i] ? run_changes[i] : history.run[i]) == INSIDE;
        history.is_entered |= ever_changes[i] && history.ever[i] != CARRY_NOTHING;
        history.has_any_mark |= ever_changes[i] != CARRY_NOTHING;
    }
    return history;
}

static void add_marks_at(struct runs *runs, const struct history *history, size_t step)
{
    const struct step_source *source = &runs->body->sources[step];
    uint32_t run = history->run[step];
    bool is_first_ever = history->ever[step] == OUTSIDE;
    for (const struct row *row = source->rows; row < source->rows + source->row_count; row++) {
        /* All the statements of a macro have one column. If it has a branch that the kernel
         * patches in, nothing is seen to lead to those behind that. */
        bool begins = run != INSIDE && !(run == CARRY_NOTHING && history->is_entered);
        bool is_first_statement = row->column == runs->query->first_column;
        if (is_mark(runs, row) && (is_first_statement ? begins : is_first_ever)) {
            struct mark_owner owner = mark_owner_find(runs->body, step, row, runs->first_line);
            const bool *is_within =
                run == CARRY_MIXED ? history->run_goes_on : new_for_each_step(runs, sizeof(bool));
            if (is_first_statement || !is_fragment(runs, owner.copy))
                add_run(runs, step, row->view, owner, is_within, !is_first_statement);
        }
        is_first_ever &= !is_mark(runs, row);
        run = label_after(runs, row, run);
    }
}

/* Returns whether the function has any mark of the line. */
static bool add_marked_runs(struct runs *runs)
{
    struct history history = trace_statements(runs);
    for (size_t i = 0; history.has_any_mark && i < runs->body->flow.count; i++)
        add_marks_at(runs, &history, i);
    return history.has_any_mark;
}

/* Without marks, a run begins at the first of the line's instructions that control comes to. */
static void add_first_instructions(struct runs *runs, const size_t *copies, size_t copy)
{
    const struct body *body = runs->body;
    Dwarf_Die function = body->code->copies[body->function].copy.die;
    uint32_t *changes = new_for_each_step(runs, sizeof(uint32_t));
    for (size_t i = 0; i < body->flow.count; i++)
        changes[i] = copies[i] == copy ? INSIDE : CARRY_NOTHING;
    const uint32_t *labels = carry_labels(&body->flow, &runs->scratch, OUTSIDE, changes);

    bool is_entered = false;
    for (size_t i = 0; i < body->flow.count; i++)
        is_entered |= changes[i] && labels[i] != CARRY_NOTHING && labels[i] != INSIDE;
    const bool *none_within = new_for_each_step(runs, sizeof(bool));
    for (size_t i = 0; i < body->flow.count; i++) {
        if (changes[i] && labels[i] != INSIDE && !(labels[i] == CARRY_NOTHING && is_entered))
            add_run(runs, i, body->sources[i].row_count ? body->sources[i].own->view : 0,
                    (struct mark_owner){copy, true}, none_within, !die_is_unoptimized(&function));
    }
}

static size_t copy_with_line(const struct runs *runs, size_t step)
{
    const struct body *body = runs->body;
    const struct step_source *source = &body->sources[step];
    for (size_t i = 0; i < source->row_count; i++) {
        if (is_mark(runs, &source->rows[i]) && !source->rows[i].is_last)
            return mark_owner_find(body, step, &source->rows[i], runs->first_line).copy;
    }
    /* Padding goes by the line before it. */
    if (body->flow.steps[step].instruction.is_nop && source->row_count == 0)
        return UNIT_CODE_NONE;
    return body_copy_on_line(body, step, runs->query->line);
}

static void add_unmarked_runs(struct runs *runs)
{
    const struct body *body = runs->body;
    size_t *copies = new_for_each_step(runs, sizeof(size_t));
    for (size_t i = 0; i < body->flow.count; i++)
        copies[i] = copy_with_line(runs, i);
    bool *is_done = arena_alloc(&runs->scratch, body->code->copy_count);
    for (size_t i = 0; i < body->flow.count; i++) {
        size_t copy = copies[i];
        if (copy == UNIT_CODE_NONE || is_done[copy])
            continue;
        is_done[copy] = true;
        /* gcc can split a function between a statement's mark and its code. */
        if (!runs->query->is_marked || !is_fragment(runs, copy))
            add_first_instructions(runs, copies, copy);
    }
}

void line_runs_add(const struct body *body, const struct line_query *query,
                   struct instances *instances, struct arena *arena)
{
    struct runs runs = {.body = body, .query = query, .instances = instances, .arena = arena};
    if (body->flow.count == 0)
        return;
    unit_code_extent(body->code, query->line, &runs.first_line, &runs.end_line);
    if (!body->code->marks_statements || !add_marked_runs(&runs))
        add_unmarked_runs(&runs);
    arena_deinit(&runs.scratch);
}
