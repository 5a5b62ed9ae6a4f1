/* Where a function's code starts and ends. A stripped file still says so in its unwind tables. */
#pragma once

#include "image/image.h"

/* The function that holds `address`, by its symbol or else by .eh_frame. `*end` is exclusive. */
bool image_function_extent(const struct image *image, uint64_t address, uint64_t *start,
                           uint64_t *end);
