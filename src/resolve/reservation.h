/* Atomic updates that are made of a load and a conditional store. A trap between the two makes
 * the store fail, so the loop around them would never end under a probe. */
#pragma once

#include "image/image.h"

/* Why `address` cannot be probed, if it is on a way from such a load to its store. Else NULL. */
const char *reservation_hazard(const struct image *image, uint64_t address);
