/* Explains why a point was not found, and what was probably meant. */
#pragma once

#include "cli/lookup.h"

/* What the point says that an image must have. */
enum subject {
    SUBJECT_FUNCTION,
    SUBJECT_GLOB,
    SUBJECT_FILE,
    SUBJECT_ADDRESS
};

struct absence {
    enum subject subject;
    const char *name;
    struct span span;
};

struct absence absence_in(const struct lookup *lookup);

NEVER_NULL struct error *absence_explain(struct targets *targets, const struct target *target,
                                         struct absence absence);
/* Neither the traced program nor the kernel has the point. Leads with the likelier cause.
 * `kernel_error` is NULL if the kernel could be searched. */
NEVER_NULL struct error *absence_explain_both(struct targets *targets, const struct target *program,
                                              struct absence absence, struct error *kernel_error);
