/* Runs independent jobs on all the processors that xprobe may use. */
#pragma once

#include <pthread.h>
#include <stddef.h>

enum {
    PARALLEL_MOST_WORKERS = 8
};

/* Calls `job` once for each index below `count`, in no fixed order. No two calls run at once with
 * the same `worker`. `bytes` is about how much all jobs read: little work gets no threads.
 * They end before it returns. */
void parallel_for(size_t count, size_t bytes,
                  void (*job)(void *context, size_t index, unsigned worker), void *context);

/* Like pthread_create, for a thread that lasts. Signals stay with the main thread, which may be
 * holding them back, except those of the thread's own crash. */
int parallel_start_thread(pthread_t *thread, void *(*function)(void *), void *argument);
