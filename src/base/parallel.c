#include "base/parallel.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/attributes.h"

enum {
    BYTES_WORTH_A_THREAD = 512 * 1024,
    BATCHES_PER_WORKER = 32
};

struct work {
    void (*job)(void *context, size_t index, unsigned worker);
    void *context;
    size_t count;
    size_t batch; /* neighbours tend to share pages, so they go to one worker */
    atomic_size_t next;
    atomic_uint next_worker;
};

static void *take_jobs(void *argument)
{
    struct work *work = argument;
    unsigned worker = atomic_fetch_add(&work->next_worker, 1);
    for (size_t first; (first = atomic_fetch_add(&work->next, work->batch)) < work->count;) {
        for (size_t i = first; i < SMALLER(first + work->batch, work->count); i++)
            work->job(work->context, i, worker);
    }
    return NULL;
}

static size_t count_workers(size_t most)
{
    cpu_set_t allowed;
    if (most <= 1 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return SMALLER(most, (size_t)SMALLER(CPU_COUNT(&allowed), PARALLEL_MOST_WORKERS));
}

void parallel_for(size_t count, size_t bytes,
                  void (*job)(void *context, size_t index, unsigned worker), void *context)
{
    size_t workers = count_workers(SMALLER(count, bytes / BYTES_WORTH_A_THREAD));
    struct work work = {.job = job,
                        .context = context,
                        .count = count,
                        .batch = count / (workers * BATCHES_PER_WORKER) + 1};
    pthread_t threads[PARALLEL_MOST_WORKERS];
    size_t started = 0;
    /* If a thread cannot be had, the others do its share. */
    while (started + 1 < workers && pthread_create(&threads[started], NULL, take_jobs, &work) == 0)
        started++;
    take_jobs(&work);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

int parallel_start_thread(pthread_t *thread, void *(*function)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t others;
    sigset_t earlier;
    sigfillset(&others);
    for (size_t i = 0; i < ARRAY_LENGTH(faults); i++)
        sigdelset(&others, faults[i]);
    pthread_sigmask(SIG_BLOCK, &others, &earlier);
    int failure = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return failure;
}
