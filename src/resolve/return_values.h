/* What can be read where a function returns: its result, how long it took, and whatever was
 * readable at its entry. Memory is read at the return, unless $entry() says otherwise. */
#pragma once

#include "resolve/operand.h"

struct returning {
    struct evaluation entry;
    struct scope scope; /* at the return */
    struct operand result;
};

/* The evaluation at the return of the call whose entry `entry` is at. */
struct evaluation evaluation_at_return(const struct evaluation *entry, struct operand result);

/* $retval, $duration, $entry(), and at a return also $argN and registers. */
MUST_CHECK struct error *return_operand(const struct evaluation *evaluation,
                                        const struct expr *expr, struct operand *operand);
