#include "base/parallel.h"

#include <stdatomic.h>

#include "tests/unit/check.h"

struct tally {
    atomic_int calls[5000];
    atomic_int inside[PARALLEL_MOST_WORKERS];
    atomic_int overlaps;
};

static void count_call(void *context, size_t index, unsigned worker)
{
    struct tally *tally = context;
    tally->overlaps += tally->inside[worker]++;
    tally->calls[index]++;
    tally->inside[worker]--;
}

static void each_job_runs_once_on_a_worker_that_is_free(void **state)
{
    static const size_t counts[] = {0, 1, 2, 63, 4999};
    for (size_t i = 0; i < 2 * ARRAY_LENGTH(counts); i++) {
        struct tally *tally = arena_alloc(*state, sizeof *tally);
        size_t count = counts[i / 2];
        parallel_for(count, i % 2 ? SIZE_MAX : 0, count_call, tally);
        for (size_t job = 0; job < ARRAY_LENGTH(tally->calls); job++)
            CHECK(tally->calls[job] == (job < count), "job %zu of %zu", job, count);
        CHECK_NUMBER("overlaps", tally->overlaps, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(each_job_runs_once_on_a_worker_that_is_free)};
    return cmocka_run_group_tests_name("parallel", tests, NULL, NULL);
}
