#include "cli/intervals.h"

#include <unistd.h>

#include "base/system.h"

enum {
    STRAGGLER_POLL_US = 1000,
    STRAGGLER_POLLS = 2000,
    QUICK_POLLS = 100,
    LONGEST_USUAL_TURN_MS = 2000,
    /* Each takes a key in the kernel, until it is merged with its like here. */
    MOST_UNCOLLECTED_NUMBERS = 512
};

static int64_t now_ns(const struct intervals *intervals)
{
    return clock_ns(CLOCK_MONOTONIC) - intervals->printer->started_monotonic_ns;
}

/* An interval that would end with the trace is printed as the last one. */
static void schedule(struct intervals *intervals, int64_t after_ns)
{
    int64_t length = (int64_t)intervals->options->interval_ns;
    int64_t limit = (int64_t)intervals->options->duration_ns;
    intervals->due_ns = INT64_MAX;
    if (!length || !intervals->tracer->store_count)
        return;
    int64_t due = after_ns - after_ns % length + length;
    if (!limit || due < limit)
        intervals->due_ns = due;
}

void intervals_init(struct intervals *intervals)
{
    const struct tracer *tracer = intervals->tracer;
    intervals->totals = arena_alloc(&intervals->arena, tracer->store_count * sizeof(struct totals));
    for (size_t i = 0; i < tracer->store_count; i++)
        intervals->totals[i] = (struct totals){.probe = tracer->stores[i].probe,
                                               .printer = intervals->printer,
                                               .max_keys = tracer->stores[i].max_keys};
    schedule(intervals, 0);
}

static void reset(struct intervals *intervals)
{
    for (size_t i = 0; i < intervals->tracer->store_count; i++) {
        intervals->summary->gathered_hits += intervals->totals[i].hits;
        intervals->summary->dropped_keys += intervals->totals[i].dropped_hits;
        intervals->summary->unreadable_operands += intervals->totals[i].unreadable_operands;
        totals_reset(&intervals->totals[i]);
    }
}

void intervals_deinit(struct intervals *intervals)
{
    if (intervals->tracer)
        reset(intervals);
    arena_deinit(&intervals->arena);
}

static struct error *collect(struct intervals *intervals, unsigned generation)
{
    for (size_t i = 0; i < intervals->tracer->store_count; i++) {
        struct totals *totals = &intervals->totals[i];
        TRY(store_drain(&intervals->tracer->stores[i], generation, totals_add, totals,
                        &totals->dropped_hits));
    }
    return NULL;
}

static void print(struct intervals *intervals, int64_t end_ns, bool is_last)
{
    const struct options *options = intervals->options;
    size_t count = intervals->tracer->store_count;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct results *results = arena_alloc(&arena, count * sizeof *results);
    for (size_t i = 0; i < count; i++)
        results[i] = totals_results(&intervals->totals[i], options->top, &arena);
    options->format->snapshot(intervals->printer,
                              &(struct snapshot){.aggregates = results,
                                                 .aggregate_count = count,
                                                 .start_ns = intervals->start_ns,
                                                 .end_ns = end_ns,
                                                 .is_only = is_last && !intervals->printed,
                                                 .is_last = is_last});
    intervals->printed++;
    if (options->cumulative || options->format->is_exposition)
        return;
    reset(intervals);
    intervals->start_ns = end_ns;
}

static void notice_stuck_turn(struct intervals *intervals)
{
    if (intervals->is_stuck ||
        (now_ns(intervals) - intervals->turned_ns) / NS_PER_MS < LONGEST_USUAL_TURN_MS)
        return;
    report_warning("a traced thread is stuck on a page fault: the next results wait for its hit");
    intervals->is_stuck = true;
}

struct error *intervals_step(struct intervals *intervals)
{
    struct turn *turn = &intervals->tracer->turn;
    if (!intervals->is_turning) {
        intervals->turned_ns = now_ns(intervals);
        uint64_t numbers = intervals->learner && intervals->tracer->store_count
                               ? learner_user_numbers(intervals->learner)
                               : 0;
        if (intervals->turned_ns < intervals->due_ns &&
            numbers < intervals->collected_numbers + MOST_UNCOLLECTED_NUMBERS)
            return NULL;
        intervals->collected_numbers = numbers;
        turn_begin(turn);
        intervals->is_turning = true;
    }
    for (int polls = 0; !turn_is_complete(turn); polls++) {
        if (polls == QUICK_POLLS) {
            notice_stuck_turn(intervals);
            return NULL;
        }
    }
    intervals->is_turning = intervals->is_stuck = false;
    TRY(collect(intervals, turn->resting));
    if (intervals->turned_ns < intervals->due_ns)
        return NULL;
    print(intervals, intervals->turned_ns, false);
    schedule(intervals, intervals->turned_ns);
    return NULL;
}

int intervals_patience_ms(const struct intervals *intervals, int longest_ms)
{
    if (intervals->is_turning)
        return intervals->is_stuck ? longest_ms : 1;
    int64_t left_ns = intervals->due_ns - now_ns(intervals);
    return left_ns <= 0 ? 0 : (int)SMALLER((left_ns - 1) / NS_PER_MS + 1, (int64_t)longest_ms);
}

static void await_programs(struct turn *turn)
{
    turn_begin_last(turn);
    for (int polls = 0; !turn_is_complete(turn); polls++) {
        if (polls == STRAGGLER_POLLS) {
            report_warning("a traced thread is stuck on a page fault: its hit may be missing");
            return;
        }
        usleep(STRAGGLER_POLL_US);
    }
}

struct error *intervals_finish(struct intervals *intervals, int64_t end_ns, bool prints)
{
    struct turn *turn = &intervals->tracer->turn;
    if (intervals->tracer->store_count && prints) {
        await_programs(turn);
        if (intervals->is_turning)
            TRY(collect(intervals, turn->resting));
        TRY(collect(intervals, turn->shared->generation));
        print(intervals, end_ns, true);
    }
    reset(intervals);
    return NULL;
}
