/* Collects the aggregates from the kernel, at the end of each interval and of the trace, and has
 * the format print them. */
#pragma once

#include "aggregate/totals.h"
#include "cli/options.h"
#include "run/tracer.h"
#include "stacks/learner.h"

/* The caller sets the first five; the rest starts zeroed. */
struct intervals {
    const struct options *options;
    struct tracer *tracer;
    struct printer *printer;
    struct summary *summary; /* gets the counts of the totals as they are reset */
    struct learner *learner; /* may be NULL */

    struct arena arena;
    struct totals *totals; /* one for each of the tracer's stores */
    /* These three count from the start of the trace. */
    int64_t start_ns;
    int64_t due_ns;
    int64_t turned_ns;
    bool is_turning;
    bool is_stuck; /* in that turn */
    uint64_t printed;
    uint64_t collected_numbers;
};

void intervals_init(struct intervals *intervals);
/* A zeroed struct can be given to it. */
void intervals_deinit(struct intervals *intervals);

/* Does what is due, and never waits. */
MUST_CHECK struct error *intervals_step(struct intervals *intervals);
/* How long the next step can be put off, up to `longest_ms`. */
int intervals_patience_ms(const struct intervals *intervals, int longest_ms);

/* Once the probes are disabled. With `prints`, the rest is printed as the last interval. */
MUST_CHECK struct error *intervals_finish(struct intervals *intervals, int64_t end_ns, bool prints);
