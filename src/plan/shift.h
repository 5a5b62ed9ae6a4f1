/* A uprobe that stands for a function's entry, but is set on a cheaper instruction a little way in.
 * The site's values stay those of the entry, and its program works the registers back. */
#pragma once

#include <stdint.h>

enum {
    SHIFT_REGISTERS = 32
};

/* What a register held at the entry is now in `holder`, with `added` added to it. */
struct register_source {
    uint8_t holder; /* NO_REGISTER if it is lost */
    int32_t added;
};

struct shift {
    unsigned distance; /* in bytes */
    struct register_source sources[SHIFT_REGISTERS];
};
