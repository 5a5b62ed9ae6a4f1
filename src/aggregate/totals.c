#include "aggregate/totals.h"

#include <stdlib.h>

#include "aggregate/counters.h"
#include "bpf/gather.h"
#include "output/key.h"

struct total {
    const char *identity;
    const struct site *site;
    const struct record *key;
    uint64_t *counters;
};

static struct total *find_total(struct totals *totals, const struct record *key)
{
    const struct aggregate *aggregate = totals->probe->aggregate;
    const struct site *site = key ? aggregate->key_shapes[key->site] : totals->probe->sites;
    CLEANUP(buffer_deinit) struct buffer identity = {0};
    key_add_identity(&identity, totals->printer, site, key);
    struct total *total = table_get(&totals->by_identity, identity.data, identity.length);
    if (total || (key && totals->count == totals->max_keys))
        return total;

    struct arena *arena = &totals->arena;
    total = arena_alloc(arena, sizeof *total);
    *total = (struct total){
        .identity = arena_strdup(arena, buffer_text(&identity)),
        .site = site,
        .key = key ? arena_copy(arena, key, key->size) : NULL,
        .counters = arena_alloc(arena, aggregate->counter_count * sizeof(uint64_t)),
    };
    *table_at(&totals->by_identity, arena, identity.data, identity.length) = total;
    totals->items = arena_grow(arena, totals->items, totals->count, sizeof(struct total *));
    totals->items[totals->count++] = total;
    return total;
}

void totals_add(void *context, const struct record *key, const uint64_t *counters)
{
    struct totals *totals = context;
    const struct aggregate *aggregate = totals->probe->aggregate;
    struct total *total = find_total(totals, key);
    if (!total) {
        totals->dropped_hits += counters_hits(aggregate, counters);
        return;
    }
    totals->hits += counters_hits(aggregate, counters);
    counters_add(aggregate, total->counters, counters);
    for (size_t i = 0; i < aggregate->measure_count; i++)
        totals->unreadable_operands +=
            counters[aggregate->measures[i].first_counter + COUNTER_UNREADABLE];
}

struct ranked_total {
    const struct total *total;
    bool is_empty;
    wide_int value;
    double fraction; /* of an average */
};

static struct ranked_total rank(const struct measure *measure, const struct total *total)
{
    struct result result = counters_result(measure, total->counters, NULL);
    struct ranked_total ranked = {
        .total = total, .is_empty = !result.count, .value = result_value(measure->verb, &result)};
    if (measure->verb == VERB_AVG && result.count)
        ranked.fraction = (double)(result.sum % result.count) / (double)result.count;
    return ranked;
}

static int largest_first(const void *left, const void *right)
{
    const struct ranked_total *a = left;
    const struct ranked_total *b = right;
    int order = COMPARE(a->is_empty, b->is_empty);
    order = order ? order : COMPARE(b->value, a->value);
    order = order ? order : COMPARE(b->fraction, a->fraction);
    return order ? order : strverscmp(a->total->identity, b->total->identity);
}

static struct group group_of(const struct aggregate *aggregate, const struct total *total,
                             struct arena *arena)
{
    struct result *results = arena_alloc(arena, aggregate->measure_count * sizeof *results);
    for (size_t i = 0; i < aggregate->measure_count; i++)
        results[i] = counters_result(&aggregate->measures[i], total->counters, arena);
    return (struct group){total->site, total->key, results};
}

struct results totals_results(const struct totals *totals, uint64_t top, struct arena *arena)
{
    const struct aggregate *aggregate = totals->probe->aggregate;
    struct ranked_total *ranked = arena_alloc(arena, totals->count * sizeof *ranked);
    for (size_t i = 0; i < totals->count; i++)
        ranked[i] = rank(aggregate->measures, totals->items[i]);
    qsort(ranked, totals->count, sizeof *ranked, largest_first);

    size_t count = top ? SMALLER(top, totals->count) : totals->count;
    struct group *groups = arena_alloc(arena, count * sizeof *groups);
    for (size_t i = 0; i < count; i++)
        groups[i] = group_of(aggregate, ranked[i].total, arena);
    return (struct results){.probe = totals->probe,
                            .groups = groups,
                            .group_count = count,
                            .groups_left_out = totals->count - count,
                            .dropped_hits = totals->dropped_hits};
}

void totals_reset(struct totals *totals)
{
    arena_deinit(&totals->arena);
    *totals = (struct totals){
        .probe = totals->probe, .printer = totals->printer, .max_keys = totals->max_keys};
}
