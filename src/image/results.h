/* The addresses of code that a function can return, found by following every path through its
 * instructions and those of its callees. Conditions are not evaluated: both ways are taken. */
#pragma once

#include "image/image.h"

struct addresses {
    uint64_t *items;
    size_t count;
};

struct result_set {
    struct addresses known; /* ascending; may include 0 */
    bool has_unknown;       /* some path returns anything else, or could not be followed */
};

struct result_set results_of_function(const struct image *image, struct arena *arena,
                                      uint64_t entry);
