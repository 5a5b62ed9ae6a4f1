#include "aggregate/counters.h"

#include <string.h>

#include "bpf/gather.h"

static wide_int sum_of(const uint64_t *total)
{
    wide_int sum;
    memcpy(&sum, &total[COUNTER_SUM_LOW], sizeof sum);
    return sum;
}

static void add_measure(const struct measure *measure, uint64_t *total, const uint64_t *added)
{
    total[COUNTER_UNREADABLE] += added[COUNTER_UNREADABLE];
    total[COUNTER_HITS] += added[COUNTER_HITS];
    if (measure_has_sum(measure)) {
        wide_int high = measure->is_signed ? (wide_int)(int64_t)added[COUNTER_SUM_HIGH]
                                           : (wide_int)added[COUNTER_SUM_HIGH];
        wide_int sum = sum_of(total) + high * (INT64_C(1) << 32) + (int64_t)added[COUNTER_SUM_LOW];
        memcpy(&total[COUNTER_SUM_LOW], &sum, sizeof sum);
    }
    if (measure_has_min(measure))
        total[COUNTER_MIN] = LARGER(total[COUNTER_MIN], added[COUNTER_MIN]);
    if (measure_has_max(measure))
        total[COUNTER_MAX] = LARGER(total[COUNTER_MAX], added[COUNTER_MAX]);
    size_t end = COUNTER_BUCKETS + measure_bucket_count(measure);
    for (size_t i = COUNTER_BUCKETS; i < end; i++)
        total[i] += added[i];
}

void counters_add(const struct aggregate *aggregate, uint64_t *total, const uint64_t *from_kernel)
{
    for (size_t i = 0; i < aggregate->measure_count; i++) {
        const struct measure *measure = &aggregate->measures[i];
        add_measure(measure, total + measure->first_counter, from_kernel + measure->first_counter);
    }
}

static uint64_t count_of(const struct measure *measure, const uint64_t *counters)
{
    uint64_t count = counters[COUNTER_HITS];
    size_t buckets = measure_bucket_count(measure);
    for (size_t i = 0; i < buckets; i++)
        count += counters[COUNTER_BUCKETS + i];
    return count;
}

uint64_t counters_hits(const struct aggregate *aggregate, const uint64_t *counters)
{
    return count_of(aggregate->measures, counters) + counters[COUNTER_UNREADABLE];
}

static wide_int number_of_rank(const struct measure *measure, uint64_t rank)
{
    return measure->is_signed ? (wide_int)(int64_t)(rank ^ SIGN_BIT) : (wide_int)rank;
}

static struct bucket power_bucket(size_t index)
{
    if (index < POWER_BUCKETS_BEFORE_ONE)
        return (struct bucket){.high = (wide_int)index, .is_open_below = index == 0};
    wide_int low = (wide_int)1 << (index - POWER_BUCKETS_BEFORE_ONE);
    return (struct bucket){.low = low, .high = 2 * low};
}

/* By its place in rising order. The kernel keeps the highest one second. */
static struct bucket step_bucket(const struct measure *measure, size_t place, size_t *index)
{
    bool is_last = place + 1 == measure_bucket_count(measure);
    *index = is_last ? 1 : place + (place > 0);
    if (place == 0)
        return (struct bucket){.high = measure->low, .is_open_below = true};
    if (is_last)
        return (struct bucket){.low = measure->high, .is_open_above = true};
    wide_int low = measure->low + (wide_int)(place - 1) * measure->step;
    return (struct bucket){.low = low, .high = SMALLER(low + measure->step, measure->high)};
}

static struct bucket bucket_at(const struct measure *measure, const uint64_t *counts, size_t place)
{
    size_t index = place;
    struct bucket bucket =
        measure->verb == VERB_HIST ? power_bucket(place) : step_bucket(measure, place, &index);
    bucket.count = counts[index];
    return bucket;
}

static void list_buckets(const struct measure *measure, const uint64_t *counts, struct arena *arena,
                         struct result *result)
{
    size_t first = 0;
    size_t end = measure_bucket_count(measure);
    while (first < end && !bucket_at(measure, counts, first).count)
        first++;
    while (first < end && !bucket_at(measure, counts, end - 1).count)
        end--;
    struct bucket *buckets = arena_alloc(arena, (end - first) * sizeof *buckets);
    for (size_t place = first; place < end; place++)
        buckets[place - first] = bucket_at(measure, counts, place);
    result->buckets = buckets;
    result->bucket_count = end - first;
}

/* The middle of the magnitudes that bucket_of_quantile puts there. */
static wide_int middle_of(size_t bucket)
{
    size_t dropped_bits = LARGER(bucket >> QUANTILE_BITS, (size_t)1) - 1;
    wide_int lowest = (wide_int)(bucket - (dropped_bits << QUANTILE_BITS)) << dropped_bits;
    return lowest + ((wide_int)1 << dropped_bits) / 2;
}

/* The `rank`th least number, counted from 1. */
static wide_int number_at(const struct measure *measure, const uint64_t *counts, uint64_t rank)
{
    size_t magnitudes = measure_bucket_count(measure) >> measure->is_signed;
    uint64_t seen = 0;
    for (size_t i = magnitudes - 1; measure->is_signed && i > 0; i--) {
        seen += counts[2 * i + 1];
        if (seen >= rank)
            return -middle_of(i);
    }
    size_t i = 0;
    while (i + 1 < magnitudes && (seen += counts[i << measure->is_signed]) < rank)
        i++;
    return middle_of(i);
}

static void find_quantiles(const struct measure *measure, const uint64_t *counts,
                           struct result *result)
{
    for (enum quantile kind = 0; kind < QUANTILE_KINDS; kind++) {
        uint64_t rank =
            (uint64_t)(((wide_int)result->count * quantile_per_mille(kind) + 999) / 1000);
        wide_int number = rank == result->count ? result->max : number_at(measure, counts, rank);
        result->quantiles[kind] = LARGER(result->min, SMALLER(number, result->max));
    }
}

struct result counters_result(const struct measure *measure, const uint64_t *total,
                              struct arena *arena)
{
    total += measure->first_counter;
    struct result result = {.count = count_of(measure, total),
                            .unreadable = total[COUNTER_UNREADABLE]};
    if (!result.count)
        return result;
    if (measure_has_sum(measure))
        result.sum = sum_of(total);
    if (measure_has_min(measure))
        result.min = number_of_rank(measure, ~total[COUNTER_MIN]);
    if (measure_has_max(measure))
        result.max = number_of_rank(measure, total[COUNTER_MAX]);
    if (arena && measure->verb == VERB_QUANTILES)
        find_quantiles(measure, total + COUNTER_BUCKETS, &result);
    else if (arena && measure_has_buckets(measure))
        list_buckets(measure, total + COUNTER_BUCKETS, arena, &result);
    return result;
}
