/* Puts a probe on a step of a function, or else on the edges that lead into it. See struct
 * approach. */
#pragma once

#include "resolve/flow.h"
#include "resolve/instance.h"

/* Adds `instance` at the step `entry`, or once for each approach to it. `is_within` marks the
 * steps from which an edge to `entry` only continues what has been counted already. */
void entry_edges_add(const struct flow *flow, size_t entry, const bool *is_within,
                     struct instance instance, struct instances *instances, struct arena *arena);
