/* Where a call or a jump goes when its target is in memory, and whether a jump ends its function.
 */
#pragma once

#include "resolve/flow.h"

/* False if the step cannot be decoded. */
bool code_transfer_at(const struct image *image, const struct step *step,
                      struct transfer *transfer);

/* The slot that a call or jump takes its target from, directly or by way of the PLT; or 0. */
uint64_t branch_slot(const struct image *image, const struct step *branch);
/* A jump to a cold part counts, and so does a jump table's in a function without a frame. */
bool branch_is_tail_call(const struct image *image, const struct step *step);
