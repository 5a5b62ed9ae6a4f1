/* What a probe with `=>` gathers in the kernel instead of sending events. One aggregate serves all
 * of a probe's sites. Their values are its keys. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/verb.h"

enum {
    MEASURE_MOST_STEPS = 1000 /* of an lhist */
};

/* One action. */
struct measure {
    enum verb verb;
    bool is_signed;
    bool is_duration; /* in nanoseconds */
    const char *expr; /* as it was typed; "" for count() */
    const char *text; /* the whole action, such as hist($retval) */
    int64_t low;      /* these three are lhist's */
    int64_t high;
    uint64_t step;
    unsigned magnitude_bits; /* of the widest operand, without its sign */
    size_t first_counter;    /* among those of one key */
};

struct aggregate {
    size_t index; /* among those of the plan */
    struct measure *measures;
    size_t measure_count;
    size_t counter_count;
    uint32_t largest_key; /* the size of its record; 0 without keys */
    /* Sites whose keys read differently. A key's record has an index into this as its `site`. */
    const struct site **key_shapes;
    size_t key_shape_count;
};

static inline bool measure_has_sum(const struct measure *measure)
{
    return measure->verb != VERB_COUNT && measure->verb != VERB_MIN && measure->verb != VERB_MAX;
}

static inline bool measure_has_min(const struct measure *measure)
{
    return measure->verb == VERB_MIN || measure->verb == VERB_STATS ||
           measure->verb == VERB_QUANTILES;
}

static inline bool measure_has_max(const struct measure *measure)
{
    return measure->verb == VERB_MAX || measure->verb == VERB_STATS ||
           measure->verb == VERB_QUANTILES;
}

/* To show; those of quantiles are only its means. */
static inline bool measure_has_buckets(const struct measure *measure)
{
    return measure->verb == VERB_HIST || measure->verb == VERB_LHIST;
}

size_t measure_bucket_count(const struct measure *measure);

/* Gives each measure its counters, once every site is known. See bpf/gather.h. */
void aggregate_lay_out(struct aggregate *aggregate);
bool aggregate_has_extremes(const struct aggregate *aggregate);
