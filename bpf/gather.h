/* The counters of aggregates, shared by the BPF routines and by src. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

/* Those of one action under one key, as far as the action needs them. All start at 0. */
enum counter {
    COUNTER_UNREADABLE,
    COUNTER_HITS, /* unused where there are buckets */
    /* The sum is HIGH * 2^32 + LOW, both signed, so that it can pass 64 bits. */
    COUNTER_SUM_LOW,
    COUNTER_SUM_HIGH,
    /* Both only rise: the first is the complement of a rank, the second a rank. */
    COUNTER_MIN,
    COUNTER_MAX,
    COUNTER_BUCKETS,
};

/* A number with this bit flipped is its rank: ranks compare without a sign. */
#define SIGN_BIT (1ULL << 63)

enum {
    /* hist has a bucket for what is negative, one for 0, and one for each highest bit. */
    POWER_BUCKETS_BEFORE_ONE = 2,
    /* quantiles keeps this many bits after the highest, and so is off by 1/64 at most. With a
     * sign, the even buckets are for x and the odd ones for -x. */
    QUANTILE_BITS = 5,
    WRITER_LANES = 128,
    CACHE_LINE_SIZE = 128
};

/* Each aggregate has two sets of counters. Programs add to that of `generation`, and count
 * themselves under `epoch` meanwhile, so that xprobe can tell when the other set is at rest. */
struct turns {
    __u32 generation;
    __u32 epoch;
    __u8 padding[CACHE_LINE_SIZE - 2 * sizeof(__u32)];
    __u64 writers[WRITER_LANES][CACHE_LINE_SIZE / sizeof(__u64)]; /* by CPU, and then by epoch */
};
