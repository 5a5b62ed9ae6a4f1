/* What a name means in a language that lets the source leave a part of it out: a member of `this`
 * in C++, or a variable of the function's own package in Go. */
#pragma once

#include "resolve/operand.h"

/* For a variable, or in Go a member that may be PACKAGE.NAME. `operand->type` is NULL if the name
 * means nothing of the kind. */
MUST_CHECK struct error *implied_find(const struct evaluation *evaluation, const struct expr *expr,
                                      struct operand *operand);
