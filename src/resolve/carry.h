/* Carries a label forward through a function's control flow, to learn what each step can follow. */
#pragma once

#include <stdint.h>

#include "resolve/flow.h"

#define CARRY_NOTHING UINT32_C(0) /* no known path leads here */
#define CARRY_MIXED UINT32_MAX    /* the paths disagree */

/* The label with which control arrives at each step. It starts as `initial`, and a step whose
 * entry in `changes` is not CARRY_NOTHING replaces it. Every orphan is taken for a target of
 * every indirect jump. */
NEVER_NULL uint32_t *carry_labels(const struct flow *flow, struct arena *arena, uint32_t initial,
                                  const uint32_t *changes);
