/* Finds a point in the kernel and in all of its loaded modules. Each name must be somewhere, and
 * every file that has it gets sites. */
#pragma once

#include "cli/lookup.h"

/* `lookup->target` is the kernel. If no file has the point it stays so, and `search.missing` is
 * set. Source is taken from the first file that has it. */
MUST_CHECK struct error *kernel_lookup(struct targets *targets, struct lookup *lookup);

/* Names the loaded modules whose inlined code cannot be searched; NULL if there are none. */
const char *kernel_lookup_gap(struct targets *targets);
