/* An IFUNC's symbol is the address of a resolver, which runs once and returns the function that
 * the calls go to. This finds every such function without running anything. */
#pragma once

#include "image/results.h"

/* Ascending, and never empty. It fails unless the list is known to be complete. */
MUST_CHECK struct error *ifunc_implementations(const struct image *image, struct arena *arena,
                                               const struct symbol *ifunc, struct addresses *out);
