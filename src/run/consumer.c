#include "run/consumer.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <poll.h>

/* libbpf would otherwise keep going for as long as records arrive. */
enum {
    PAUSE = -EINTR
};

static int deliver(void *context, void *bytes, size_t size)
{
    (void)size;
    const struct consumer *consumer = context;
    const struct record *record = bytes;
    const struct site *site = consumer->tracer->points.sites[record->site];
    return consumer->handler(consumer->context, site, record) ? 0 : PAUSE;
}

struct error *consumer_init(struct consumer *consumer, struct tracer *tracer,
                            record_handler *handler, void *context)
{
    *consumer = (struct consumer){.tracer = tracer, .handler = handler, .context = context};
    consumer->ring = ring_buffer__new(tracer->runtime.ring_fd, deliver, consumer, NULL);
    if (!consumer->ring)
        return error_hint(error_from_errno(errno, "cannot map the event buffer"),
                          "ask for less with --buffer-size");
    return NULL;
}

void consumer_deinit(struct consumer *consumer)
{
    ring_buffer__free(consumer->ring);
}

bool consumer_drain(struct consumer *consumer)
{
    volatile struct control *control = consumer->tracer->runtime.control;
    control->consumer_asleep = false;
    bool paused = ring_buffer__consume(consumer->ring) == PAUSE;
    control->consumer_asleep = !paused;
    return paused;
}

bool consumer_has_records(const struct consumer *consumer)
{
    struct pollfd ring = {.fd = consumer->tracer->runtime.ring_fd, .events = POLLIN};
    return poll(&ring, 1, 0) > 0;
}
