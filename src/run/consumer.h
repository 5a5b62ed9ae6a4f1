/* Takes records out of a tracer's ring buffer, in the order in which they went in. */
#pragma once

#include "run/tracer.h"

/* Returns false to pause the draining after this record. */
typedef bool record_handler(void *context, const struct site *site, const struct record *record);

struct consumer {
    struct tracer *tracer;
    /* The bytes that have left the ring and gone into it. */
    atomic_ulong *taken;
    atomic_ulong *reserved;
    const char *records;
    unsigned empty_naps;
    bool hurries;
    bool is_raised; /* its priority, for the hurry */
    record_handler *handler;
    void *context;
};

MUST_CHECK struct error *consumer_init(struct consumer *consumer, struct tracer *tracer,
                                       record_handler *handler, void *context);
void consumer_deinit(struct consumer *consumer);

/* Returns true if the handler paused it, or much more has come. Otherwise the programs will make
 * the ring's descriptor signal once the ring has filled to its mark, or, after a quiet while, at
 * the next record. */
bool consumer_drain(struct consumer *consumer);
/* How long to wait for that signal before draining anyway. */
int consumer_patience_ms(const struct consumer *consumer);

/* Whether records remain, perhaps behind one that a program is still writing. */
bool consumer_has_records(const struct consumer *consumer);
