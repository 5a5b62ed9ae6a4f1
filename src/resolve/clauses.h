/* A probe's filter and the operands of its actions, at one site. */
#pragma once

#include "resolve/arguments.h"
#include "resolve/outcome.h"

struct clauses {
    const struct probe_spec *spec;
    const struct evaluation *evaluation;
    const struct arguments *values; /* whose names the terms may use */
    struct arg_outcome *outcomes;   /* one for each term */
    bool reads_at_entry;
};

/* Sets the site's filter and operands. One that fails is marked, and its outcome says why. */
MUST_CHECK struct error *clauses_resolve(const struct clauses *clauses, struct site *site);

/* Named, and ready for arguments_capture. Their indexes count from the first of the range. */
MUST_CHECK struct error *clauses_expand_keys(const struct clauses *clauses, struct term_range range,
                                             struct arguments *keys);

/* Whether it names anything that is known only once the call returns. */
bool expr_needs_return(const struct evaluation *evaluation, const struct expr *expr);

/* Makes the values that the site has so far those of its mark. */
MUST_CHECK struct error *clauses_resolve_mark(const struct clauses *clauses);
