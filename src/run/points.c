#include "run/points.h"

#include <stdlib.h>

#include "plan/walk.h"

struct ranked_site {
    const struct site *site;
    size_t rank;
};

static const struct tracepoint *entry_tracepoint(const struct site *site)
{
    return site->tracepoint && site->tracepoint->entry ? site->tracepoint->entry : site->tracepoint;
}

const struct tracepoint *point_tracepoint(const struct point *point, bool at_return)
{
    return at_return ? point->return_site->tracepoint : entry_tracepoint(point->sites[0]);
}

uint64_t point_semaphore(const struct point *point)
{
    for (size_t i = 0; i < point->site_count; i++) {
        if (point->sites[i]->semaphore_offset)
            return point->sites[i]->semaphore_offset;
    }
    return 0;
}

static int compare_places(const struct site *a, const struct site *b)
{
    if (a->tracepoint && b->tracepoint)
        return COMPARE(entry_tracepoint(a)->id, entry_tracepoint(b)->id);
    if (a->tracepoint || b->tracepoint)
        return a->tracepoint ? 1 : -1;
    if (a->object->fd != b->object->fd)
        return COMPARE(a->object->fd, b->object->fd);
    if (a->object != b->object)
        return COMPARE((uintptr_t)a->object, (uintptr_t)b->object);
    return COMPARE(a->address, b->address);
}

static int by_place_then_rank(const void *left, const void *right)
{
    const struct ranked_site *a = left;
    const struct ranked_site *b = right;
    int order = compare_places(a->site, b->site);
    return order ? order : COMPARE(a->rank, b->rank);
}

void points_init(struct points *points, struct arena *arena, const struct plan *plan)
{
    struct ranked_site *ranked = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->probe_count; i++) {
        for (size_t j = 0; j < plan->probes[i]->site_count; j++) {
            const struct site *site = &plan->probes[i]->sites[j];
            for (size_t k = 0; k <= site->exit_count; k++, count++) {
                ranked = arena_grow(arena, ranked, count, sizeof *ranked);
                ranked[count] = (struct ranked_site){k ? &site->exits[k - 1] : site, count};
            }
        }
    }
    if (ranked)
        qsort(ranked, count, sizeof *ranked, by_place_then_rank);

    *points = (struct points){.sites = arena_alloc(arena, count * sizeof(struct site *)),
                              .site_count = count,
                              .items = arena_alloc(arena, count * sizeof *points->items)};
    for (size_t id = 0; id < count; id++) {
        points->sites[id] = ranked[id].site;
        if (id == 0 || compare_places(ranked[id - 1].site, ranked[id].site) != 0)
            points->items[points->count++] =
                (struct point){.sites = &points->sites[id], .first_site_id = id};
        struct point *point = &points->items[points->count - 1];
        point->site_count++;
        if (site_has_return_probe(ranked[id].site))
            point->return_site = ranked[id].site;
    }
}

bool points_call(const struct points *points, enum fetch_routine routine)
{
    for (size_t i = 0; i < points->site_count; i++) {
        if (site_calls(points->sites[i], routine))
            return true;
    }
    return false;
}
