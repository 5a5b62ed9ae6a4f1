/* What a trace printed, and what it did not see. src/run counts, and the formats print it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct summary {
    uint64_t events;
    uint64_t lost;
    uint64_t gathered_hits;
    uint64_t dropped_keys;        /* hits that found no room for their key */
    uint64_t unreadable_filters;  /* hits left out because their filter could not be read */
    uint64_t unreadable_operands; /* values that an action left out for that reason */
    uint64_t lost_marks;          /* evicted before a hit could use them */
    uint64_t missed_returns;
    uint64_t skipped_hits;
    bool skips_uncounted; /* the kernel may have skipped hits, and keeps no count */
    uint64_t unfollowed_tasks;
};
