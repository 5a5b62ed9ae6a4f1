/* The machine-wide switches that stop kernel probes from firing. The kernel attaches a probe all
 * the same, and counts no miss. */
#pragma once

#include "run/points.h"

/* Adds a warning for each switch that is off and that an attached point depends on. */
void kernel_switches_check(const struct points *points, struct arena *arena,
                           struct strings *warnings);
