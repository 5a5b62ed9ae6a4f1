/* Where a program goes on after a longjmp or an exception, which end calls without a return. */
#pragma once

#include "image/image.h"
#include "image/results.h"

/* The instructions behind its calls of setjmp, and the way into each catch. A few may be none. */
struct addresses landings_of(struct image *image, struct arena *arena);
