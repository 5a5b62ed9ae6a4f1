/* Where a line's runs begin in code that gcc optimised. It marks the start of each statement, in
 * each copy that it makes, but all the statements of a macro look alike. */
#include "resolve/line_runs.h"

#include <string.h>

/* What is known, on arrival at each step, about the statements that control has passed. */
struct history {
    struct carried run;  /* RUN_INSIDE while the last statement was on the line */
    struct carried ever; /* RUN_INSIDE once any was */
    bool is_entered;     /* some path from the function's entry begins a run */
    bool has_any_mark;
    bool may_be_inexact;
    bool takes_any_statement;
    bool *is_within; /* for one mark after another */
    bool has_begun;  /* a run has been found, wanted or not */
};

/* A statement of an inlined callee does not end the run; one of the same function does. */
static uint32_t run_after(const struct runs *runs, const struct row *row, uint32_t label)
{
    if (runs_is_mark(runs, row))
        return RUN_INSIDE;
    return runs_is_own_statement(runs, row) ? RUN_OUTSIDE : label;
}

static void trace_statements(struct runs *runs, struct history *history)
{
    const struct body *body = runs->body;
    carried_init(&history->run, &body->flow, &runs->scratch);
    carried_init(&history->ever, &body->flow, &runs->scratch);
    for (size_t i = 0; i < body->flow.count; i++) {
        const struct step_source *source = &body->sources[i];
        for (size_t j = 0; j < source->row_count; j++) {
            bool is_early = j < source->early_rows;
            uint32_t *run = is_early ? &history->run.falling_in[i] : &history->run.changes[i];
            *run = run_after(runs, &source->rows[j], *run);
            if (runs_is_mark(runs, &source->rows[j])) {
                *(is_early ? &history->ever.falling_in[i] : &history->ever.changes[i]) = RUN_INSIDE;
                history->has_any_mark = true;
            }
        }
    }
    carried_spread(&history->run, RUN_OUTSIDE);
    carried_spread(&history->ever, RUN_OUTSIDE);
    for (size_t i = 0; i < body->flow.count; i++)
        history->is_entered |= (history->ever.changes[i] || history->ever.falling_in[i]) &&
                               history->ever.arriving[i] != CARRY_NOTHING;
}

/* When gcc threads a jump past a statement's start, that path keeps the code but loses the mark.
 * And with no code at all, nothing shows whether a path has lost one. */
static bool may_have_lost_a_mark(struct runs *runs, const struct history *history)
{
    const struct flow *flow = &runs->body->flow;
    bool has_code = false;
    for (size_t i = 0; i < flow->count; i++) {
        if (!body_step_is_from(runs->body, i, runs->query->line))
            continue;
        has_code = true;
        uint32_t label = carried_leaving(&history->ever, i);
        /* An instruction is often moved up, past its own mark. */
        for (size_t j = i; label != RUN_INSIDE && !flow->steps[j].instruction.is_jump &&
                           flow->steps[j].next != FLOW_NONE;) {
            j = flow->steps[j].next;
            label = history->ever.falling_in[j] ? RUN_INSIDE : carried_leaving(&history->ever, j);
        }
        if (label == RUN_OUTSIDE || label == CARRY_MIXED)
            return true;
    }
    return !has_code;
}

/* gcc merges two paths that end alike into a jump, and leaves the marks on both sides of it. */
static bool repeats_mark(const struct runs *runs, size_t jump, const struct row *mark)
{
    const struct step_source *source = &runs->body->sources[jump];
    const struct step *step = &runs->body->flow.steps[jump];
    for (size_t i = 0; step->next == FLOW_NONE && i < source->row_count; i++) {
        if (runs_is_mark(runs, &source->rows[i]) && source->rows[i].column == mark->column)
            return true;
    }
    return false;
}

/* The steps whose edges to `step` begin no run at `mark`; NULL if that is all of them. */
static const bool *steps_within(struct runs *runs, const struct history *history, size_t step,
                                const struct row *mark)
{
    const struct flow *flow = &runs->body->flow;
    const struct step_source *source = &runs->body->sources[step];
    size_t index = (size_t)(mark - source->rows);
    bool is_early = index < source->early_rows;
    bool *is_within = memset(history->is_within, 0, flow->count);
    bool any_begins = step == flow->entry || flow->steps[step].is_orphan;
    for (size_t i = 0; i < flow->count; i++) {
        bool falls = flow->steps[i].next == step;
        if (!falls && flow->steps[i].target != step)
            continue;
        uint32_t label = carried_leaving(&history->run, i);
        for (size_t j = falls ? 0 : source->early_rows; j < index; j++)
            label = run_after(runs, &source->rows[j], label);
        is_within[i] = label == RUN_INSIDE || (is_early && !falls) || repeats_mark(runs, i, mark);
        any_begins |= !is_within[i];
    }
    return any_begins ? is_within : NULL;
}

static const struct row *first_statement_from(const struct runs *runs, size_t step)
{
    while (step != FLOW_NONE) {
        const struct step_source *source = &runs->body->sources[step];
        for (size_t i = source->early_rows; i < source->row_count; i++) {
            if (runs_is_own_statement(runs, &source->rows[i]))
                return &source->rows[i];
        }
        const struct step *plain = &runs->body->flow.steps[step];
        step = plain->instruction.is_jump ? FLOW_NONE : plain->next;
    }
    return NULL;
}

/* On arm64 and ppc64le, gcc's scheduler lifts a mark from one side of a branch to above it. It then
 * stands between an earlier line's mark and that line's branch, which may lead to a line between
 * the two: that path passes the mark too soon. */
static bool is_hoisted(const struct runs *runs, size_t step, const struct row *mark)
{
    const struct body *body = runs->body;
    const struct step *steps = body->flow.steps;
    size_t jump = step;
    while (!steps[jump].instruction.is_jump && steps[jump].next != FLOW_NONE)
        jump = steps[jump].next;
    const struct row *test = body->sources[jump].own;
    if (steps[jump].next == FLOW_NONE || !test || test->file != mark->file)
        return false;
    /* With a mark of its own after this one, the branch is that of a loop's next turn. */
    for (size_t i = step; i <= jump; i++) {
        const struct step_source *source = &body->sources[i];
        for (size_t j = i == step ? (size_t)(mark - source->rows) : 0; j < source->row_count; j++) {
            if (runs_is_own_statement(runs, &source->rows[j]) && source->rows[j].line <= test->line)
                return false;
        }
    }
    const size_t sides[] = {steps[jump].next, steps[jump].target};
    for (size_t i = 0; i < ARRAY_LENGTH(sides); i++) {
        const struct row *first = first_statement_from(runs, sides[i]);
        if (first && test->line < first->line && first->line < mark->line)
            return true;
        /* Or the line's own code has stayed behind, on one side. */
        if (sides[i] != FLOW_NONE && runs->first_line <= test->line && test->line < mark->line &&
            body->code->image->arch->instruction_alignment > 1 &&
            body_step_is_from(body, sides[i], runs->query->line))
            return true;
    }
    return false;
}

static void add_mark(struct runs *runs, struct history *history, size_t step,
                     const struct row *mark)
{
    struct run_start start = {.step = step,
                              .view = mark->view,
                              .is_within = steps_within(runs, history, step, mark),
                              .may_be_inexact = history->may_be_inexact};
    if (!start.is_within)
        return;
    history->has_begun = true;
    start.may_be_inexact |= is_hoisted(runs, step, mark);
    start.owner = mark_owner_find(&runs->owners, step, mark);
    if (mark->column == runs->query->first_column || !runs_is_fragment(runs, start.owner.copy))
        runs_add(runs, start);
}

static void add_marks_at(struct runs *runs, struct history *history, size_t step)
{
    const struct step_source *source = &runs->body->sources[step];
    size_t first_step = source->early_rows ? step - 1 : step;
    uint32_t run = source->early_rows ? carried_leaving(&history->run, first_step)
                                      : history->run.arriving[step];
    uint32_t ever = source->early_rows ? carried_leaving(&history->ever, first_step)
                                       : history->ever.arriving[step];
    for (size_t i = 0; i < source->row_count; i++) {
        const struct row *row = &source->rows[i];
        if (i == source->early_rows) {
            run = history->run.arriving[step];
            ever = history->ever.arriving[step];
        }
        /* If a macro has a branch that the kernel patches in, nothing is seen to lead there. */
        bool begins = run != RUN_INSIDE && !(run == CARRY_NOTHING && history->is_entered);
        if (runs_is_mark(runs, row)) {
            if (row->column == runs->query->first_column || history->takes_any_statement
                    ? begins
                    : ever == RUN_OUTSIDE)
                add_mark(runs, history, step, row);
            ever = RUN_INSIDE;
        }
        run = run_after(runs, row, run);
    }
}

void marked_runs_add(struct runs *runs)
{
    struct history history = {.is_within = runs_for_each_step(runs, sizeof(bool))};
    trace_statements(runs, &history);
    if (!history.has_any_mark)
        return;
    runs->marks = arena_copy(&runs->scratch, &history.ever, sizeof history.ever);
    history.may_be_inexact = may_have_lost_a_mark(runs, &history);
    for (size_t i = 0; i < runs->body->flow.count; i++)
        add_marks_at(runs, &history, i);
    if (history.has_begun)
        return;
    /* The first statement has lost its mark, as a loop's head can. Its other parts stand in. */
    history.takes_any_statement = history.may_be_inexact = true;
    for (size_t i = 0; i < runs->body->flow.count; i++)
        add_marks_at(runs, &history, i);
}
