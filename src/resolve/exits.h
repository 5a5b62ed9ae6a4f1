/* The instructions through which a call leaves a function in a program: its returns, and those of
 * its cold parts and of the functions that it jumps to. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"

struct exit {
    enum exit_kind kind;
    uint64_t address;
    struct instruction instruction;
    bool takes_uretprobe; /* it jumps to a library function that is safe under one */
};

struct exits {
    struct exit *items; /* at one address, in the order in which they act */
    size_t count;
    bool has_call; /* in any of the code that they are in */
    bool has_compiled_go;
};

/* False if some of the code cannot be decoded, or one of the instructions cannot be probed. */
bool exits_find(const struct image *image, struct arena *arena, uint64_t start,
                struct exits *exits);
