/* Carries a label forward through a function's control flow, to learn what each step can follow.
 * Every orphan is taken for a target of every indirect jump. */
#pragma once

#include <stdint.h>

#include "resolve/flow.h"

#define CARRY_NOTHING UINT32_C(0) /* no known path leads here; as a change, none */
#define CARRY_MIXED UINT32_MAX    /* the paths disagree */

/* Each array has an entry for each step. The caller fills in the first two. */
struct carried {
    const struct flow *flow;
    uint32_t *changes;    /* replaces the label at the step */
    uint32_t *falling_in; /* replaces it only on the way from the step before */
    uint32_t *arriving;
};

void carried_init(struct carried *carried, const struct flow *flow, struct arena *arena);
void carried_spread(struct carried *carried, uint32_t initial);

static inline uint32_t carried_leaving(const struct carried *carried, size_t step)
{
    return carried->changes[step] ? carried->changes[step] : carried->arriving[step];
}
