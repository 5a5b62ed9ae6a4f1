/* The machine-wide switches that stop kernel probes from firing. The kernel attaches a probe all
 * the same, and counts no miss. */
#pragma once

#include "run/attacher.h"

/* Before attaching. Fails if ftrace is off and a point may need it. */
MUST_CHECK struct error *kernel_switches_require_ftrace(const struct attacher *attacher,
                                                        const struct points *points);
/* After attaching. Adds a warning if kprobes are off and a point has one. */
void kernel_switches_check_kprobes(const struct points *points, struct arena *arena,
                                   struct strings *warnings);
