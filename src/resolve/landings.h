/* Where a program goes on after a longjmp or an exception, which end calls without a return. */
#pragma once

#include "image/image.h"

struct landing {
    uint64_t address;
    const char *unless_zero; /* the register that tells setjmp's first return; else NULL */
};

struct landings {
    struct landing *items;
    size_t count;
};

/* The instructions behind its calls of setjmp, and the way into each catch. They are found by their
 * bytes, so an address may be inside another instruction. */
struct landings landings_of(struct image *image, struct arena *arena);
