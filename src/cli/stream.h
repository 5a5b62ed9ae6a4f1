/* Moves events and aggregates to the output until the trace ends, and accounts for every
 * event: it is printed, or it is counted as lost. */
#pragma once

#include "cli/file_watch.h"
#include "cli/intervals.h"
#include "cli/module_watch.h"
#include "cli/options.h"
#include "cli/scope_watch.h"
#include "cli/stack_names.h"
#include "output/sink.h"
#include "run/consumer.h"
#include "run/watch.h"

/* The caller sets the first six; the rest starts zeroed. */
struct stream {
    const struct options *options;
    const struct plan *plan;
    struct tracer *tracer;
    struct sink *sink;
    struct watch *watch;
    struct file_watch *files;

    struct module_watch modules;
    struct scope_watch scope;
    struct stack_names stacks;
    struct consumer consumer;
    struct printer printer;
    struct intervals intervals;
    struct buffer
        event_ends; /* of the events that are pending, as uint64_t offsets in the output */
    int64_t ended_ns;
    struct summary summary;
    struct received_signal stop_signal;
    int64_t give_up_at_ns; /* on a slow reader, after a signal */
    bool gave_up;
    bool counts_intervals; /* for -c, since there are no events */
    uint64_t unprinted;
    uint64_t lost_reported;
    int64_t next_loss_report_ns;
};

/* Starts the clock and enables the probes. */
MUST_CHECK struct error *stream_enable(struct stream *stream);
/* Tells the reader that they are ready. */
MUST_CHECK struct error *stream_announce(struct stream *stream);
/* Returns when the trace should end, with the probes disabled. */
MUST_CHECK struct error *stream_run(struct stream *stream);
/* Prints the events that remain and the summary, and closes the output. */
MUST_CHECK struct error *stream_finish(struct stream *stream);
void stream_deinit(struct stream *stream);
