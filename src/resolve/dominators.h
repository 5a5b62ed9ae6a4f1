/* Which steps of a function every path to another must pass. */
#pragma once

#include "resolve/flow.h"

/* For each step, the nearest other that dominates it. FLOW_NONE for the entry, and for steps that
 * nothing leads to. Orphans are taken for the targets of the first indirect jump. */
NEVER_NULL size_t *dominators_find(const struct flow *flow, struct arena *arena);

bool dominates(const size_t *dominators, size_t earlier, size_t step);
