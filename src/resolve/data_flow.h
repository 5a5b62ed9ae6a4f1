/* Follows registers and stack slots along every path through a function's machine code. */
#pragma once

#include "resolve/contents.h"
#include "resolve/frame.h"
#include "resolve/hidden_edges.h"

struct data_flow {
    Dwarf_Die function;
    const struct arch *arch;
    struct flow flow; /* without an arena of its own */
    struct hidden_edges *edges;
    struct contents *before; /* each step */
    size_t capacity;
};

/* For the function that `frame` is in, and valid until the next call. `*step` is the frame's.
 * NULL if the code cannot be followed. */
const struct data_flow *data_flow_of(const struct frame *frame, size_t *step);

/* Whether control may pass from `source` to `target` in a way that the code does not show. */
bool data_flow_may_land(const struct data_flow *data, size_t source, size_t target);

/* Whether some instruction loads from `address`, which is in the stack. */
bool data_flow_reloads(const struct data_flow *data, struct known address);
