#include "cli/stream.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/system.h"

enum {
    BATCH_BYTES = 64 << 10,
    STRAGGLER_POLL_US = 1000,
};

#define SLOW_READER_PATIENCE_NS NS_PER_SECOND

static bool has_enough(const struct stream *stream)
{
    uint64_t printed = stream->counts_intervals ? stream->intervals.printed
                                                : stream->summary.events + stream->unprinted;
    return stream->options->count && printed >= stream->options->count;
}

static bool print_record(void *context, const struct site *site, const struct record *record)
{
    struct stream *stream = context;
    if (stream->gave_up) {
        stream->unprinted++;
    } else {
        const struct sink *sink = stream->sink;
        if (!sink->pending.length)
            stream->event_ends.length = 0;
        stream->options->format->event(&stream->printer, site, record);
        buffer_add(&stream->event_ends, &(uint64_t){sink->written + sink->pending.length},
                   sizeof(uint64_t));
        stream->summary.events++;
    }
    return stream->sink->pending.length < BATCH_BYTES && !has_enough(stream);
}

struct error *stream_enable(struct stream *stream)
{
    TRY(consumer_init(&stream->consumer, stream->tracer, print_record, stream));
    stream->give_up_at_ns = SINK_NO_DEADLINE;
    stream->printer = (struct printer){
        .out = &stream->sink->pending,
        .started_monotonic_ns = clock_ns(CLOCK_MONOTONIC),
        .started_realtime_ns = clock_ns(CLOCK_REALTIME),
        .plan = stream->plan,
        .namer = stack_names_namer(&stream->stacks),
        .screen = screen_of(stream->sink->fd, stream->options->color),
    };
    stream->counts_intervals = !plan_sends_events(stream->plan);
    stream->intervals = (struct intervals){.options = stream->options,
                                           .tracer = stream->tracer,
                                           .printer = &stream->printer,
                                           .summary = &stream->summary,
                                           .learner = stream->stacks.learner};
    intervals_init(&stream->intervals);
    tracer_set_enabled(stream->tracer, true);
    watch_set_time_limit(stream->watch, (int64_t)stream->options->duration_ns);
    watch_add_output(stream->watch, stream->sink->fd);
    return NULL;
}

/* A reader that has stalled must not keep a write to a traced file from being seen. */
static struct error *flush_until_ending(struct stream *stream)
{
    struct sink *sink = stream->sink;
    while (!stream->files->write) {
        int64_t look_ns = file_watch_due_ns(stream->files);
        TRY(sink_flush(sink, stream->watch->endings_fd, look_ns));
        if (!sink->pending.length || sink->reader_gone ||
            clock_ns(CLOCK_MONOTONIC) + NS_PER_MS < look_ns)
            break;
        file_watch_update(stream->files);
    }
    return NULL;
}

struct error *stream_announce(struct stream *stream)
{
    if (stream->options->format->ready)
        stream->options->format->ready(&stream->printer,
                                       tracer_attached_sites(stream->tracer, NULL));
    return flush_until_ending(stream);
}

static void report_new_losses(struct stream *stream)
{
    uint64_t lost = tracer_lost_events(stream->tracer);
    if (lost == stream->lost_reported || clock_ns(CLOCK_MONOTONIC) < stream->next_loss_report_ns ||
        report_would_block())
        return;
    report_warning("the buffer was full: %" PRIu64 " events lost so far", lost);
    stream->lost_reported = lost;
    stream->next_loss_report_ns = clock_ns(CLOCK_MONOTONIC) + NS_PER_SECOND;
}

/* The first signal leaves a slow reader a moment to catch up. A second does not. */
static void take_signal(struct stream *stream)
{
    struct received_signal signal = watch_take_signal(stream->watch);
    if (!signal.number)
        return;
    stream->give_up_at_ns =
        stream->stop_signal.number ? 0 : clock_ns(CLOCK_MONOTONIC) + SLOW_READER_PATIENCE_NS;
    stream->stop_signal = signal;
}

/* Whoever waits to write into a traced file leaves a slow reader no more time than a signal. */
static void take_interruptions(struct stream *stream)
{
    take_signal(stream);
    if (stream->give_up_at_ns == SINK_NO_DEADLINE && file_watch_update(stream->files))
        stream->give_up_at_ns = clock_ns(CLOCK_MONOTONIC) + SLOW_READER_PATIENCE_NS;
}

static int patience_ms(struct stream *stream)
{
    int64_t look_ms = (file_watch_due_ns(stream->files) - clock_ns(CLOCK_MONOTONIC)) / NS_PER_MS;
    int longest_ms = consumer_patience_ms(&stream->consumer);
    return intervals_patience_ms(
        &stream->intervals, look_ms < longest_ms ? (int)LARGER(look_ms, (int64_t)0) : longest_ms);
}

static struct error *print_until_ending(struct stream *stream)
{
    for (;;) {
        bool more_waiting = consumer_drain(&stream->consumer);
        if (!has_enough(stream))
            TRY(intervals_step(&stream->intervals));
        if (has_enough(stream))
            return NULL;
        TRY(flush_until_ending(stream));
        report_new_losses(stream);
        stack_names_tidy(&stream->stacks);
        module_watch_report(&stream->modules, false);
        if (stream->sink->reader_gone || scope_watch_update(&stream->scope) ||
            file_watch_update(stream->files) ||
            watch_wait(stream->watch, more_waiting ? 0 : patience_ms(stream)))
            return NULL;
    }
}

struct error *stream_run(struct stream *stream)
{
    struct error *error = print_until_ending(stream);
    tracer_set_enabled(stream->tracer, false);
    stream->ended_ns = clock_ns(CLOCK_MONOTONIC) - stream->printer.started_monotonic_ns;
    take_interruptions(stream);
    return error;
}

/* Without a signal, a slow reader such as `less` gets all the time that it wants. */
static struct error *flush_patiently(struct stream *stream)
{
    struct sink *sink = stream->sink;
    while (sink->pending.length && !stream->gave_up) {
        bool is_patient = stream->give_up_at_ns == SINK_NO_DEADLINE;
        TRY(sink_flush(sink, stream->watch->signal_fd,
                       is_patient ? file_watch_due_ns(stream->files) : stream->give_up_at_ns));
        take_interruptions(stream);
        stream->gave_up =
            sink->reader_gone || (sink->pending.length &&
                                  clock_ns(CLOCK_MONOTONIC) + NS_PER_MS >= stream->give_up_at_ns);
    }
    return NULL;
}

/* Events that the reader never got are counted as unprinted. */
static struct error *flush_events(struct stream *stream)
{
    TRY(flush_patiently(stream));
    for (size_t at = 0; at < stream->event_ends.length; at += sizeof(uint64_t)) {
        uint64_t end;
        memcpy(&end, stream->event_ends.data + at, sizeof end);
        stream->summary.events -= end > stream->sink->written;
        stream->unprinted += end > stream->sink->written;
    }
    stream->event_ends.length = stream->sink->pending.length = 0;
    return NULL;
}

static struct error *print_remaining(struct stream *stream)
{
    while (!has_enough(stream) && consumer_has_records(&stream->consumer)) {
        bool paused = consumer_drain(&stream->consumer);
        TRY(flush_events(stream));
        if (paused || !consumer_has_records(&stream->consumer))
            continue;
        /* A program is still writing the next record, and may be waiting for a disk. */
        usleep(STRAGGLER_POLL_US);
        take_interruptions(stream);
        if (clock_ns(CLOCK_MONOTONIC) >= stream->give_up_at_ns) {
            report_warning(
                "a traced thread is stuck on a page fault: its event is lost, and so is an unknown number behind it");
            stream->unprinted++;
            break;
        }
    }
    return flush_events(stream);
}

struct error *stream_finish(struct stream *stream)
{
    TRY(print_remaining(stream));
    bool is_counted_out = stream->counts_intervals && has_enough(stream);
    TRY(intervals_finish(&stream->intervals, stream->ended_ns, !is_counted_out));
    if (is_counted_out)
        screen_leave(&stream->printer.screen, &stream->sink->pending, true);
    tracer_summarize(stream->tracer, &stream->summary);
    /* A reader that closed the pipe did not want the rest. */
    if (!stream->sink->reader_gone)
        stream->summary.lost += stream->unprinted;

    if (stream->options->format->summary)
        stream->options->format->summary(&stream->printer, &stream->summary);
    TRY(flush_patiently(stream));
    /* Detaching may fork, which is safe only without other threads. */
    stack_names_deinit(&stream->stacks);
    return sink_close(stream->sink);
}

void stream_deinit(struct stream *stream)
{
    scope_watch_deinit(&stream->scope);
    intervals_deinit(&stream->intervals);
    stack_names_deinit(&stream->stacks);
    printer_deinit(&stream->printer);
    buffer_deinit(&stream->event_ends);
    consumer_deinit(&stream->consumer);
}
