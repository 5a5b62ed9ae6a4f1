/* Picks, from all the code that a line became in one function, the places where a run of it
 * begins. A line has many rows, and a probe on each would count one run several times. */
#pragma once

#include "resolve/body.h"

struct line_query {
    struct unit_line line;
    const char *function; /* if set, only runs inside a call of this function count */
    /* Of the line's first statement, where gcc marked any. Other statements, such as the test in
     * a `for`, belong to the run that this one began. */
    unsigned first_column;
    bool is_marked;
};

void line_runs_add(const struct body *body, const struct line_query *query,
                   struct instances *instances, struct arena *arena);
