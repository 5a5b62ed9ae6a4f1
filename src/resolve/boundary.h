/* Whether an instruction starts at an address. A breakpoint anywhere else corrupts the code. */
#pragma once

#include "image/image.h"

enum boundary {
    BOUNDARY_YES,
    BOUNDARY_NO,
    BOUNDARY_UNKNOWN, /* the file has no code there, or it cannot be decoded */
};

struct neighbours {
    uint64_t before;
    uint64_t after;
};

/* Decodes from `start`, a function's first instruction. `around` is set for BOUNDARY_NO. */
enum boundary boundary_check(const struct image *image, uint64_t start, uint64_t address,
                             struct neighbours *around);
