/* libbpf's consumer maps the ring twice over, which doubles what it adds to the start and to the
 * resident memory, and it tells the kernel of each record that it has taken. */
#include "run/consumer.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* How long an event can wait when the ring stays below its wake-up mark. */
    NAP_MS = 40,
    SLEEP_MS = 500,
    /* The programs learn of the sleep one nap early, for one that is sending just then. */
    NAPS_BEFORE_NOTICE = 2,
    HURRY_AT_FRACTION = 4,
    HURRIED_NICE = -10,
    PREFETCH_BYTES = 1024, /* another CPU has written the records */
};

/* The kernel lays the ring out twice, so a record that wraps around reads on behind the end. */
static size_t mapped_size(const struct tracer *tracer)
{
    return (size_t)getpagesize() + tracer->ring_size + BPF_RINGBUF_HDR_SZ + tracer->largest_record;
}

static void *map_ring(int fd, size_t size, int protection, off_t offset)
{
    void *mapping = mmap(NULL, size, protection, MAP_SHARED, fd, offset);
    if (mapping == MAP_FAILED)
        return NULL;
    /* The COMMAND's process then starts without a copy. */
    madvise(mapping, size, MADV_DONTFORK);
    return mapping;
}

struct error *consumer_init(struct consumer *consumer, struct tracer *tracer,
                            record_handler *handler, void *context)
{
    int fd = tracer->runtime.ring_fd;
    *consumer = (struct consumer){.tracer = tracer, .handler = handler, .context = context};
    consumer->taken = map_ring(fd, (size_t)getpagesize(), PROT_READ | PROT_WRITE, 0);
    if (consumer->taken)
        consumer->reserved = map_ring(fd, mapped_size(tracer), PROT_READ, getpagesize());
    if (!consumer->reserved)
        return error_hint(error_from_errno(errno, "cannot map the event buffer"),
                          "ask for less with --buffer-size");
    consumer->records = (const char *)consumer->reserved + getpagesize();
    return NULL;
}

void consumer_deinit(struct consumer *consumer)
{
    if (consumer->taken)
        munmap(consumer->taken, (size_t)getpagesize());
    if (consumer->reserved)
        munmap(consumer->reserved, mapped_size(consumer->tracer));
}

/* Returns false if the handler asks for a pause. */
static bool take_records(struct consumer *consumer, unsigned long *position)
{
    const struct tracer *tracer = consumer->tracer;
    unsigned long end = atomic_load_explicit(consumer->reserved, memory_order_acquire);
    while (*position != end) {
        const char *header = consumer->records + (*position & (tracer->ring_size - 1));
        __builtin_prefetch(header + PREFETCH_BYTES);
        uint32_t length = atomic_load_explicit((const atomic_uint *)header, memory_order_acquire);
        if (length & BPF_RINGBUF_BUSY_BIT)
            break;
        *position += BPF_RINGBUF_HDR_SZ + (((length & ~BPF_RINGBUF_DISCARD_BIT) + 7) & ~7U);
        const struct record *record = (const void *)(header + BPF_RINGBUF_HDR_SZ);
        if (!(length & BPF_RINGBUF_DISCARD_BIT) &&
            !consumer->handler(consumer->context, tracer->points.sites[record->site], record))
            return false;
    }
    return true;
}

/* With every CPU busy, a fair share of one may not keep up. A priority that the user chose stays.
 */
static void set_hurry(struct consumer *consumer, bool hurries)
{
    if (hurries == consumer->hurries)
        return;
    consumer->hurries = hurries;
    if (hurries)
        consumer->is_raised =
            getpriority(PRIO_PROCESS, 0) == 0 && setpriority(PRIO_PROCESS, 0, HURRIED_NICE) == 0;
    else if (consumer->is_raised)
        setpriority(PRIO_PROCESS, 0, 0);
}

static bool is_filling(const struct consumer *consumer, size_t fraction)
{
    return *consumer->reserved - *consumer->taken >= consumer->tracer->ring_size / fraction;
}

bool consumer_drain(struct consumer *consumer)
{
    volatile struct control *control = consumer->tracer->runtime.control;
    bool was_woken = control->consumer_state == CONSUMER_AWAKE;
    if (!was_woken && !consumer_has_records(consumer)) {
        set_hurry(consumer, false);
        consumer->empty_naps += consumer->empty_naps <= NAPS_BEFORE_NOTICE;
        if (consumer->empty_naps >= NAPS_BEFORE_NOTICE)
            control->consumer_state = CONSUMER_ASLEEP;
        return false;
    }
    consumer->empty_naps = 0;
    control->consumer_state = CONSUMER_AWAKE;
    unsigned long start = *consumer->taken;
    unsigned long position = start;
    if (is_filling(consumer, HURRY_AT_FRACTION))
        set_hurry(consumer, true);
    bool paused = !take_records(consumer, &position);
    atomic_store_explicit(consumer->taken, position, memory_order_release);
    if (paused)
        return true;
    control->consumer_state = CONSUMER_NAPPING;
    /* What came meanwhile has woken nobody, and a ring that is full by now never will. */
    atomic_thread_fence(memory_order_seq_cst);
    return position != start && is_filling(consumer, RING_WAKE_AT_FRACTION);
}

int consumer_patience_ms(const struct consumer *consumer)
{
    return consumer->empty_naps > NAPS_BEFORE_NOTICE ? SLEEP_MS : NAP_MS;
}

bool consumer_has_records(const struct consumer *consumer)
{
    return *consumer->reserved != *consumer->taken;
}
