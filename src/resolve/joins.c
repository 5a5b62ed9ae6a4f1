#include "resolve/joins.h"

#include "resolve/dominators.h"

struct join {
    const struct body *body;
    const size_t *dominators;

    size_t step;
    size_t loop_end; /* the last step that jumps back here, or FLOW_NONE */
};

/* The source of one function. */
struct extent {
    const char *file;
    unsigned first;
    unsigned end;
};

static bool is_statement_in(struct extent extent, const struct row *row)
{
    return row->is_statement && row->file == extent.file && row->line >= extent.first &&
           row->line < extent.end;
}

static bool has_code_after(const struct join *join, const struct row *mark)
{
    const struct step *steps = join->body->flow.steps;
    for (size_t i = join->step; i != FLOW_NONE; i = steps[i].next) {
        if (body_step_is_from(join->body, i, (struct unit_line){mark->file, mark->line}))
            return true;
        if (steps[i].instruction.is_jump)
            break;
    }
    return false;
}

static bool has_code_before(const struct join *join, const struct row *mark)
{
    const struct step *steps = join->body->flow.steps;
    for (size_t i = join->step;
         i-- > 0 && steps[i].next == i + 1 && !steps[i].instruction.is_jump;) {
        if (body_step_is_from(join->body, i, (struct unit_line){mark->file, mark->line}))
            return true;
        if (steps[i].is_target)
            break;
    }
    return false;
}

/* What comes after an `if` or a `switch` is indented no further than it. */
static bool is_inside_branch(const struct join *join, struct extent extent, const struct row *mark)
{
    for (size_t i = join->dominators[join->step]; i != FLOW_NONE; i = join->dominators[i]) {
        const struct step_source *source = &join->body->sources[i];
        for (size_t j = source->row_count; j-- > source->early_rows;) {
            if (is_statement_in(extent, &source->rows[j]))
                return mark->column > source->rows[j].column && mark->line > source->rows[j].line;
        }
    }
    return false;
}

/* What comes before a loop is above all of it, and indented less than its body. */
static bool is_ahead_of_loop(const struct join *join, struct extent extent, const struct row *mark)
{
    bool has_statement = false;
    for (size_t i = join->step; i <= join->loop_end; i++) {
        const struct step_source *source = &join->body->sources[i];
        for (const struct row *row = source->rows; row < source->rows + source->row_count; row++) {
            if (!is_statement_in(extent, row) || (i == join->step && !has_code_after(join, row)))
                continue;
            if (row->line <= mark->line || row->column <= mark->column)
                return false;
            has_statement = true;
        }
    }
    return has_statement;
}

static bool is_before_label(const struct join *join, const struct row *mark)
{
    struct extent extent = {.file = mark->file};
    unit_code_extent(join->body->code, (struct unit_line){mark->file, mark->line}, &extent.first,
                     &extent.end);
    if (join->loop_end != FLOW_NONE)
        return is_ahead_of_loop(join, extent, mark);
    return has_code_before(join, mark) || is_inside_branch(join, extent, mark);
}

static size_t count_early_rows(const struct join *join)
{
    const struct step_source *source = &join->body->sources[join->step];
    size_t early = 0;
    for (size_t i = 0; i < source->row_count; i++) {
        const struct row *row = &source->rows[i];
        if (row->is_statement && has_code_after(join, row))
            break;
        if (row->is_statement && is_before_label(join, row))
            early = i + 1;
    }
    return early;
}

void joins_split_rows(struct body *body)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    const struct flow *flow = &body->flow;
    const size_t *dominators = dominators_find(flow, &scratch);

    size_t *loop_ends = arena_alloc(&scratch, flow->count * sizeof *loop_ends);
    for (size_t i = 0; i < flow->count; i++) {
        size_t target = flow->steps[i].target;
        if (target != FLOW_NONE && target <= i && dominates(dominators, target, i))
            loop_ends[target] = i;
    }
    for (size_t i = 1; i < flow->count; i++) {
        /* Padding has the marks that come before the label, and a loop that is entered here has
         * none. */
        const struct step *previous = &flow->steps[i - 1];
        if (flow->steps[i].is_target && previous->next == i && !previous->instruction.is_nop &&
            !dominates(dominators, i, i - 1))
            body->sources[i].early_rows = count_early_rows(
                &(struct join){body, dominators, i, loop_ends[i] ? loop_ends[i] : FLOW_NONE});
    }
}
