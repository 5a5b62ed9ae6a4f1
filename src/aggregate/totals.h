/* What one aggregate has gathered since it was last reset. Keys that read the same to the user are
 * one here, although the kernel may have kept them apart: by site, by CPU or by process. */
#pragma once

#include "base/table.h"
#include "output/format.h"

/* The caller sets the first three; the rest starts zeroed. */
struct totals {
    const struct probe *probe;
    const struct printer *printer;
    uint64_t max_keys;

    struct arena arena;
    struct table by_identity;
    struct total **items;
    size_t count;
    uint64_t hits;
    uint64_t dropped_hits;
    uint64_t unreadable_operands;
};

/* `context` is a struct totals. `key` is NULL without `by`. */
void totals_add(void *context, const struct record *key, const uint64_t *counters);

/* The `top` largest, or all if that is 0. They last as long as `arena`, or until the next reset. */
struct results totals_results(const struct totals *totals, uint64_t top, struct arena *arena);

/* Also releases everything. */
void totals_reset(struct totals *totals);
