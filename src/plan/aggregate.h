/* What a probe with `=>` gathers in the kernel instead of sending events. One aggregate serves all
 * of a probe's sites. Their values are its keys. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/verb.h"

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
    size_t first_counter; /* among those of one key */
};

struct aggregate {
    struct measure *measures;
    size_t measure_count;
    struct strings key_names;
    size_t counter_count;
    uint32_t largest_key; /* the size of its record; 0 without keys */
};
