/* gcc tests a loop's condition once ahead of the loop and once at its end. It often keeps the mark
 * of the statement after the loop only on the first of those ways out, the one that is seldom
 * taken. This finds the other. */
#include "resolve/line_runs.h"

/* One way out of a conditional jump. */
struct way {
    size_t jump;
    size_t to;
    size_t test_step;
    const struct row *test; /* the statement that the jump is part of */
    const struct row *next; /* the statement that it comes to; NULL if it leaves the function */
};

struct ways {
    struct way *items;
    size_t count;
};

static const struct row *last_statement(const struct runs *runs, size_t *step)
{
    const struct step *steps = runs->body->flow.steps;
    for (;; --*step) {
        const struct step_source *source = &runs->body->sources[*step];
        for (size_t i = source->row_count; i-- > source->early_rows;) {
            if (runs_is_own_statement(runs, &source->rows[i]))
                return &source->rows[i];
        }
        if (*step == 0 || steps[*step - 1].next != *step || steps[*step - 1].instruction.is_jump)
            return NULL;
    }
}

/* False if a branch comes first. */
static bool find_next_statement(const struct runs *runs, struct way *way)
{
    const struct flow *flow = &runs->body->flow;
    size_t from = way->jump;
    for (size_t step = way->to, passed = 0; passed < flow->count; passed++) {
        const struct step_source *source = &runs->body->sources[step];
        const struct step *here = &flow->steps[step];
        for (size_t i = from + 1 == step ? 0 : source->early_rows; i < source->row_count; i++) {
            way->next = &source->rows[i];
            if (runs_is_own_statement(runs, way->next))
                return true;
        }
        way->next = NULL;
        if (here->instruction.is_indirect_jump ||
            (here->instruction.is_jump && here->next != FLOW_NONE))
            return false;
        from = step;
        step = here->instruction.is_jump ? here->target : here->next;
        if (step == FLOW_NONE)
            return !here->instruction.is_call;
    }
    return false;
}

static struct ways find_ways(struct runs *runs)
{
    const struct flow *flow = &runs->body->flow;
    struct ways ways = {0};
    for (size_t i = 0; i < flow->count; i++) {
        const size_t ends[] = {flow->steps[i].next, flow->steps[i].target};
        struct way way = {.jump = i, .test_step = i};
        if (ends[0] == FLOW_NONE || ends[1] == FLOW_NONE)
            continue;
        way.test = last_statement(runs, &way.test_step);
        for (size_t j = 0; way.test && way.test->line < runs->query->line.line && j < 2; j++) {
            way.to = ends[j];
            if (!find_next_statement(runs, &way))
                continue;
            ways.items = arena_grow(&runs->scratch, ways.items, ways.count, sizeof way);
            ways.items[ways.count++] = way;
        }
    }
    return ways;
}

/* Whether other copies of the test lead both to the line, and to a body that lies above it. */
static bool is_test_before_line(const struct runs *runs, const struct ways *ways,
                                const struct row *test)
{
    bool leads_to_line = false;
    bool leads_to_body = false;
    for (const struct way *way = ways->items; way < ways->items + ways->count; way++) {
        if (!way->next || way->test->line != test->line || way->test->column != test->column)
            continue;
        leads_to_line |= runs_is_mark(runs, way->next);
        leads_to_body |= way->next->line >= test->line && way->next->line < runs->query->line.line;
    }
    return leads_to_line && leads_to_body;
}

static bool skips_line(const struct runs *runs, const struct way *way)
{
    return !way->next || way->next->line > runs->query->line.line;
}

static bool leaves_loop(const struct flow *flow, const struct way *way)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    const struct step *jump = &flow->steps[way->jump];
    bool *reached = arena_alloc(&scratch, flow->count);
    flow_spread(flow, jump->next == way->to ? jump->target : jump->next,
                arena_alloc(&scratch, flow->count), false, reached);
    return reached[way->jump];
}

static void add_exit(struct runs *runs, const struct way *way)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    const struct flow *flow = &runs->body->flow;
    bool *is_within = arena_alloc(&scratch, flow->count);
    for (size_t i = 0; i < flow->count; i++)
        is_within[i] = i != way->jump;
    runs_add(runs,
             (struct run_start){.step = way->to,
                                .owner = mark_owner_find(&runs->owners, way->test_step, way->test),
                                .is_within = is_within,
                                .may_be_inexact = true});
    runs->marks->changes[way->to] = RUN_INSIDE;
}

void loop_exits_add(struct runs *runs)
{
    struct ways ways = find_ways(runs);
    for (const struct way *way = ways.items; way < ways.items + ways.count; way++) {
        if (skips_line(runs, way) && is_test_before_line(runs, &ways, way->test) &&
            leaves_loop(&runs->body->flow, way))
            add_exit(runs, way);
    }
}
