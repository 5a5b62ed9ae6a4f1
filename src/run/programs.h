/* Generates and loads the programs for a plan's points: one for each distinct program. */
#pragma once

#include "base/table.h"
#include "emit/context.h"
#include "emit/routines.h"
#include "run/bpf_calls.h"
#include "run/features.h"
#include "run/points.h"

/* The caller sets the first four; the rest starts zeroed. */
struct programs {
    const struct routines *routines;
    const struct features *features;
    const struct aggregate_maps *aggregates; /* by index */
    bool show_verifier_log;                  /* at the end of an error */

    /* Set before the first is loaded. */
    bool guards_nesting;
    bool has_one_point;
    bool has_narrow_scope;

    struct arena arena;
    struct table by_code;
    int *fds;
    size_t count;
};

/* What depends on the way of attaching. */
struct program_request {
    struct program_flavour flavour;
    struct program_context context;
    bool may_be_refused; /* then that is no error, and the descriptor is a negative errno */
};

/* The descriptor stays with `programs`. */
MUST_CHECK struct error *programs_get(struct programs *programs, const struct point *point,
                                      struct program_request request, int *fd);
void programs_deinit(struct programs *programs);

/* Hits at which the kernel did not run a program, because one was running on that CPU. */
uint64_t programs_skipped_hits(const struct programs *programs);
