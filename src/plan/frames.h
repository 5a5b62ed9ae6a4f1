/* Stacks and code addresses, with names. A record holds only a number for either, and the formats
 * ask a namer what it stands for. */
#pragma once

#include "plan/plan.h"

struct stack_frame {
    const char *symbol; /* NULL if none is known; then `offset` is in the object, or an address */
    uint64_t offset;
    const char *object; /* NULL if unknown */
    struct source_line source;
    bool is_inlined; /* into the next frame */
};

struct stack {
    const struct stack_frame *frames; /* the innermost first */
    size_t count;
    const char *cut; /* why the outer frames are missing; NULL if they are not */
};

/* What it returns lasts until the namer is released. */
struct frame_namer {
    void *context;
    struct stack (*stack)(void *context, uint64_t number);
};
