#include "plan/aggregate.h"

#include "bpf/gather.h"

size_t measure_bucket_count(const struct measure *measure)
{
    /* The magnitude of the least signed number takes one more bit. */
    size_t bits = measure->magnitude_bits + measure->is_signed;
    switch (measure->verb) {
    case VERB_HIST:
        return POWER_BUCKETS_BEFORE_ONE + measure->magnitude_bits;
    case VERB_LHIST:
        return 3 + ((uint64_t)measure->high - (uint64_t)measure->low - 1) / measure->step;
    case VERB_QUANTILES:
        return (bits - QUANTILE_BITS + 1) << (QUANTILE_BITS + measure->is_signed);
    default:
        return 0;
    }
}

static size_t counters_of(const struct measure *measure)
{
    if (measure->verb == VERB_COUNT)
        return COUNTER_SUM_LOW;
    if (measure->verb == VERB_SUM || measure->verb == VERB_AVG)
        return COUNTER_MIN;
    return COUNTER_BUCKETS + measure_bucket_count(measure);
}

void aggregate_lay_out(struct aggregate *aggregate)
{
    for (size_t i = 0; i < aggregate->measure_count; i++) {
        aggregate->measures[i].first_counter = aggregate->counter_count;
        aggregate->counter_count += counters_of(&aggregate->measures[i]);
    }
}

bool aggregate_has_extremes(const struct aggregate *aggregate)
{
    bool has_any = false;
    for (size_t i = 0; i < aggregate->measure_count; i++)
        has_any |=
            measure_has_min(&aggregate->measures[i]) || measure_has_max(&aggregate->measures[i]);
    return has_any;
}
