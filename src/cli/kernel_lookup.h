/* Finds a point in the kernel and in all of its loaded modules. Each name must be somewhere, and
 * every file that has it gets sites. */
#pragma once

#include "cli/lookup.h"

/* `lookup->target` is the kernel. If no file has the point it stays so, and `search.missing` is
 * set. Source is taken from the first file that has it. */
MUST_CHECK struct error *kernel_lookup(struct targets *targets, struct lookup *lookup);

/* Adds to `error`, which says that the kernel lacks a point, what that means for modules. */
NEVER_NULL struct error *kernel_lookup_hint(struct targets *targets, struct error *error);
