/* hits THREADS CALLS: what tools/bench traces. For each line of its input, every thread calls
 * f CALLS times on a CPU of its own, and the mean CPU time of a call is printed in nanoseconds. */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/fixtures/fixture.h"

enum {
    MOST_THREADS = 64
};

struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    int calls;
    double nanoseconds;
};

TRACED static void work(void)
{
    USE(0);
}

/* The call inside makes it start with a push, which the kernel emulates. On an instruction that
 * has to be single-stepped, the trap costs so much that any program looks cheap. */
TRACED static void f(int n, int key, const char *word, int turn)
{
    USE(n);
    USE(key);
    USE(word);
    work();
    USE(turn);
}

static double thread_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void *call_f(void *argument)
{
    static const char *const words[] = {"GET", "/index.html", "/static/images/logo-large.png"};
    struct worker *worker = argument;
    pthread_barrier_wait(worker->start);
    double start = thread_time();
    for (int turn = 0; turn < worker->calls; turn++)
        f((int)(turn * 40503U % 65536 >> turn % 13), turn % 16, words[turn % 3], turn);
    worker->nanoseconds = thread_time() - start;
    return NULL;
}

static void start_on(int cpu, struct worker *worker)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof only, &only);
    if (pthread_create(&worker->thread, &attributes, call_f, worker) != 0)
        errx(1, "cannot start a thread on CPU %d", cpu);
    pthread_attr_destroy(&attributes);
}

static double run_round(const cpu_set_t *cpus, int threads, int calls)
{
    struct worker workers[MOST_THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, threads);
    for (int i = 0, cpu = 0; i < threads; i++, cpu++) {
        while (!CPU_ISSET(cpu, cpus))
            cpu++;
        workers[i] = (struct worker){.start = &start, .calls = calls};
        start_on(cpu, &workers[i]);
    }
    double total = 0;
    for (int i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        total += workers[i].nanoseconds;
    }
    pthread_barrier_destroy(&start);
    return total / threads / calls;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: hits THREADS CALLS");
    int threads = (int)strtol(argv[1], NULL, 10);
    int calls = (int)strtol(argv[2], NULL, 10);
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        err(1, "sched_getaffinity");
    if (threads < 1 || threads > MOST_THREADS || threads > CPU_COUNT(&cpus))
        errx(2, "each of %d threads needs a CPU, and there are %d", threads, CPU_COUNT(&cpus));
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) {
        printf("%.2f\n", run_round(&cpus, threads, calls));
        fflush(stdout);
    }
    return 0;
}
