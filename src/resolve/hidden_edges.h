/* The ways through a function that its instructions do not show: jump tables, exceptions, and the
 * code that the kernel patches or fixes up. Their exact ends are not worked out, only bounded. */
#pragma once

#include "resolve/flow.h"

enum hidden_exit {
    EXIT_NONE,
    EXIT_TO_LANDINGS,
    EXIT_ANYWHERE, /* to any step where the stack is as deep */
};

struct hidden_edges {
    enum hidden_exit exit;
    bool is_landing;
    bool is_replaced; /* other instructions may run in its place, or it may be cut short */
};

/* Fills one of `edges` for each step. */
void hidden_edges_find(const struct flow *flow, struct image *image, bool in_kernel,
                       struct hidden_edges *edges);
