/* Tells which copy of a function a statement's mark belongs to. The line table does not say, and
 * the instruction at the mark's address is often from a caller, a callee or a neighbouring copy. */
#pragma once

#include "resolve/body.h"

struct mark_owner {
    size_t copy;
    bool is_certain; /* if not, `copy` is only some copy, and its variables may be elsewhere */
};

/* For the marks of one function's source in one body. */
struct mark_owners {
    const struct body *body;
    unsigned declared_line; /* the last above the marks that declares a function */
    struct arena *arena;
    struct candidates *candidates; /* worked out for the first mark */
};

/* `mark` is a row at `step`. */
struct mark_owner mark_owner_find(struct mark_owners *owners, size_t step, const struct row *mark);
