/* Tells which copy of a function a statement's mark belongs to. The line table does not say, and
 * the instruction at the mark's address is often from a caller, a callee or a neighbouring copy. */
#pragma once

#include "resolve/body.h"

struct mark_owner {
    size_t copy;
    bool is_certain; /* if not, `copy` is only some copy, and its variables may be elsewhere */
};

/* `mark` is a row at `step`. `declared_line` is the last before it that declares a function. */
struct mark_owner mark_owner_find(const struct body *body, size_t step, const struct row *mark,
                                  unsigned declared_line);
