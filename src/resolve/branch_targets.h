/* Whether any code in a file branches into a range, for code that no DWARF vouches for. */
#pragma once

#include "image/image.h"

/* By a direct call or jump, or a label. True if in doubt, as in a file that is too large to search.
 */
bool branch_may_reach(struct image *image, uint64_t start, uint64_t end);
