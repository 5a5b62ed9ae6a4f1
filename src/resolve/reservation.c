#include "resolve/reservation.h"

#include "image/extents.h"
#include "resolve/flow.h"

/* Marks what control comes to from `start`, up to the next load or store of an atomic update. */
static void spread_from(const struct flow *flow, size_t start, bool *is_half, bool *reached)
{
    bool was_half = is_half[start];
    is_half[start] = reached[start] = false;
    flow_spread(flow, start, is_half, false, reached);
    is_half[start] = was_half;
}

static bool is_in_update(struct flow *flow, size_t site)
{
    bool *is_half = arena_alloc(&flow->arena, flow->count);
    bool *after_load = arena_alloc(&flow->arena, flow->count);
    bool *after_site = arena_alloc(&flow->arena, flow->count);
    for (size_t i = 0; i < flow->count; i++) {
        const struct instruction *instruction = &flow->steps[i].instruction;
        is_half[i] = instruction->reserves || instruction->stores_conditionally;
    }
    if (is_half[site])
        return true;
    for (size_t i = 0; i < flow->count; i++) {
        if (flow->steps[i].instruction.reserves)
            spread_from(flow, i, is_half, after_load);
    }
    spread_from(flow, site, is_half, after_site);
    for (size_t i = 0; i < flow->count; i++) {
        if (after_load[site] && after_site[i] && flow->steps[i].instruction.stores_conditionally)
            return true;
    }
    return false;
}

const char *reservation_hazard(const struct image *image, uint64_t address)
{
    uint64_t start;
    uint64_t end;
    if (!image->arch->has_reservations || !image_function_extent(image, address, &start, &end))
        return NULL;
    CLEANUP(flow_deinit) struct flow flow = {0};
    flow_load_range(&flow, image, start, end);
    size_t site = flow_find(&flow, address);
    return site != FLOW_NONE && is_in_update(&flow, site)
               ? "it is inside an atomic update, which would be tried again for ever under a probe"
               : NULL;
}
