/* The counters of one key, as bpf/gather.h lays them out: adding them up, and what they mean. A
 * total differs from the kernel's counters only in that its sum is one 128-bit number. */
#pragma once

#include "plan/results.h"

void counters_add(const struct aggregate *aggregate, uint64_t *total, const uint64_t *from_kernel);

/* With those whose operand was unreadable. It works on either form. */
uint64_t counters_hits(const struct aggregate *aggregate, const uint64_t *counters);

/* Without an arena, the buckets and the quantiles are left out. */
struct result counters_result(const struct measure *measure, const uint64_t *total,
                              struct arena *arena);
