/* One name can cover functions with different parameters, so a value or a term that fails at one
 * site is only marked there. The probe fails if it works at none. */
#pragma once

#include "base/error.h"

struct arg_outcome {
    struct error *first_error;
    size_t failures;
    size_t successes;
};

/* Takes `error`, which is NULL for a success. */
static inline void outcome_record(struct arg_outcome *outcome, struct error *error)
{
    if (!error)
        outcome->successes++;
    else if (outcome->failures++ == 0)
        outcome->first_error = error;
    else
        error_destroy(error);
}
