/* Runs independent jobs on all the processors that xprobe may use. The threads last only as long
 * as the call. */
#pragma once

#include <stddef.h>

enum {
    PARALLEL_MOST_WORKERS = 8
};

/* Calls `job` once for each index below `count`, in no fixed order. No two calls run at once with
 * the same `worker`. `bytes` is about how much all jobs read: little work gets no threads. */
void parallel_for(size_t count, size_t bytes,
                  void (*job)(void *context, size_t index, unsigned worker), void *context);
