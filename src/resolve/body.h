/* One out-of-line function, instruction by instruction: its control flow, and the rows and the
 * innermost inlined copy that describe each step. */
#pragma once

#include "resolve/flow.h"
#include "resolve/instance.h"
#include "resolve/unit_code.h"

struct step_source {
    const struct row *rows; /* those at the step's address */
    size_t row_count;
    size_t early_rows;     /* how many of them only the step before leads to; see joins.h */
    const struct row *own; /* the instruction's, which may be at an earlier step; or NULL */
    size_t copy;           /* an index into the unit's copies */
};

/* A zeroed struct is empty. */
struct body {
    const struct unit_code *code;
    size_t function;
    struct flow flow;
    bool marks_statements;
    bool flow_is_guessed; /* the code could not be read, so each row leads to the next */
    struct step_source *sources;
};

/* Replaces what `body` held, unless that is the same function. */
void body_load(struct body *body, const struct unit_code *code, size_t function);
void body_deinit(struct body *body);

/* The copy in whose own source the step is on `line`: as its instruction, or as part of a call
 * that was inlined there. UNIT_CODE_NONE if it is not. */
size_t body_copy_on_line(const struct body *body, size_t step, struct unit_line line);

/* The same question, for a step that has a row of its own. */
bool body_step_is_from(const struct body *body, size_t step, struct unit_line line);

/* The position of `line` in `copy`, for a site at `step`. */
struct position body_position(const struct body *body, struct arena *arena, size_t copy,
                              size_t step, struct unit_line line);
