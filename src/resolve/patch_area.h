/* The nops that -fpatchable-function-entry puts at a function's start, as in arm64's kernel. There,
 * gcc 12 leaves them out of the DWARF, which then begins after the symbol. */
#pragma once

#include "image/image.h"

/* Where the symbol is of a function that DWARF starts at `entry`: before such nops, or `entry`. */
uint64_t patch_area_start(const struct image *image, uint64_t entry);
/* Moves `*address` on to where the DWARF starts, if it is among such nops. */
MUST_CHECK struct error *patch_area_skip(struct image *image, struct arena *arena,
                                         uint64_t *address);
