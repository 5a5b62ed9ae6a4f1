/* Moves events from the ring buffer to the output until the trace ends, and accounts for every
 * one: it is printed, or it is counted as lost. */
#pragma once

#include "cli/module_watch.h"
#include "cli/options.h"
#include "output/sink.h"
#include "run/consumer.h"
#include "run/watch.h"

/* The caller sets the first five; the rest starts zeroed. */
struct stream {
    const struct options *options;
    const struct plan *plan;
    struct tracer *tracer;
    struct sink *sink;
    struct watch *watch;

    struct module_watch modules;
    struct consumer consumer;
    struct printer printer;
    struct summary summary;
    struct received_signal stop_signal;
    int64_t give_up_at_ns; /* on a slow reader, after a signal */
    bool gave_up;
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
