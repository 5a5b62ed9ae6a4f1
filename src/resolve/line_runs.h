/* Picks, from all the code that a line became in one function, the places where a run of it
 * begins. A line has many rows, and a probe on each would count one run several times. */
#pragma once

#include "resolve/body.h"
#include "resolve/carry.h"
#include "resolve/mark_owner.h"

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

/* The rest is for the ways of doing it. */

/* Labels to carry: whether a run of the line is under way. */
enum {
    RUN_OUTSIDE = 1,
    RUN_INSIDE
};

struct runs {
    struct arena scratch;
    const struct body *body;
    const struct line_query *query;
    unsigned first_line; /* of the function that has the line */
    unsigned end_line;
    /* Where the marks are, as changes to RUN_INSIDE. NULL if the function has none for the line. */
    struct carried *marks;
    struct mark_owners owners;
    struct instances *instances;
    struct arena *arena;
};

struct run_start {
    size_t step;
    unsigned view;
    struct mark_owner owner;
    const bool *is_within; /* as for entry_edges_add; NULL if every edge begins a run */
    bool may_be_inexact;
};

NEVER_NULL void *runs_for_each_step(struct runs *runs, size_t size);
bool runs_is_mark(const struct runs *runs, const struct row *row);
/* A statement of the function that has the line. */
bool runs_is_own_statement(const struct runs *runs, const struct row *row);
bool runs_is_fragment(const struct runs *runs, size_t copy);
void runs_add(struct runs *runs, struct run_start start);

/* From gcc's statement marks. */
void marked_runs_add(struct runs *runs);
/* From the ways out of a loop that have lost the line's mark. */
void loop_exits_add(struct runs *runs);
/* From the line's instructions. After marked_runs_add, only on the paths that have no mark. */
void unmarked_runs_add(struct runs *runs);
