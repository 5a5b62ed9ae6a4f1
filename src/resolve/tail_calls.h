/* A return address names the last real call. Tail calls since then leave no trace, so it says how
 * a function was entered only if the machine code allows one way. */
#pragma once

#include "image/image.h"

#define TAIL_CALLS_UNKNOWN SIZE_MAX

/* The jumps to the function at `target` in all the code that the function at `start` can reach
 * without making a real call. Unknown if that code leaves through a pointer or to another file. */
size_t tail_calls_into(struct image *image, uint64_t start, uint64_t target);
