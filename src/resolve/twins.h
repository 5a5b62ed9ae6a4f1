/* gcc (-fipa-icf, on at -O2) and linkers (--icf) give identical functions one body. A probe on
 * one then fires for the other too, which xprobe cannot prevent but can often point out. */
#pragma once

#include "image/image.h"

/* Another function of the source whose symbol is at `address` too; NULL if there is none. A mere
 * alias has no definition of its own, and does not count. */
const char *twin_at(struct image *image, struct arena *arena, uint64_t address,
                    const char *function);
