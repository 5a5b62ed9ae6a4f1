/* Maps and unmaps the pages of a large mapped file on all processors. Left to one, that takes as
 * long as scanning them. Both calls are only advice to the kernel, and skip a small block. */
#pragma once

#include "base/reader.h"

void pages_map(struct bytes block);
/* The block must not be read again. */
void pages_drop(struct bytes block);
