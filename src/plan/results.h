/* What an aggregate has gathered over a stretch of time, ready to be printed. */
#pragma once

#include "plan/plan.h"

/* Holds any 64-bit number of either sign, and their sums. */
__extension__ typedef __int128 wide_int;

enum quantile {
    QUANTILE_50,
    QUANTILE_90,
    QUANTILE_99,
    QUANTILE_999,
    QUANTILE_KINDS
};

static inline unsigned quantile_per_mille(enum quantile kind)
{
    static const unsigned shares[] = {500, 900, 990, 999};
    return shares[kind];
}

struct bucket {
    wide_int low;  /* inclusive */
    wide_int high; /* exclusive */
    uint64_t count;
    bool is_open_below;
    bool is_open_above;
};

/* One measure under one key. Without a count, only the sum has a meaning. */
struct result {
    wide_int sum; /* of all but count, min and max */
    wide_int min; /* of min, stats and quantiles */
    wide_int max; /* of max, stats and quantiles */
    wide_int quantiles[QUANTILE_KINDS];
    uint64_t count;
    uint64_t unreadable; /* hits whose operand could not be read; they are not in `count` */
    /* Of hist and lhist: from the first that is not empty to the last, in rising order. */
    const struct bucket *buckets;
    size_t bucket_count;
};

/* The one number by which keys are ranked. An average is rounded to 0. */
static inline wide_int result_value(enum verb verb, const struct result *result)
{
    switch (verb) {
    case VERB_SUM:
        return result->sum;
    case VERB_MIN:
        return result->min;
    case VERB_MAX:
        return result->max;
    case VERB_AVG:
        return result->count ? result->sum / result->count : 0;
    default:
        return result->count;
    }
}

struct group {
    const struct site *site;      /* its values describe the key; there are none without `by` */
    const struct record *key;     /* its header tells nothing; NULL without `by` */
    const struct result *results; /* one for each measure */
};

struct results {
    const struct probe *probe;
    /* The largest first, by the first measure. Without `by` there is always exactly one. */
    const struct group *groups;
    size_t group_count;
    size_t groups_left_out; /* by --top */
    uint64_t dropped_hits;  /* for want of room for their keys */
};

/* All of a trace's aggregates, in command-line order. */
struct snapshot {
    const struct results *aggregates;
    size_t aggregate_count;
    int64_t start_ns; /* since the trace started */
    int64_t end_ns;
    bool is_last;
    bool is_only;
};
