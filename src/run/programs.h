/* Generates and loads the programs for a plan's points: one for each distinct program. */
#pragma once

#include "emit/routines.h"
#include "run/features.h"
#include "run/points.h"

/* A zeroed struct is empty. */
struct programs {
    struct arena arena;
    struct loaded_program *items;
    size_t count;
};

/* Sets each point's program. With `show_verifier_log`, an error ends with that log. */
MUST_CHECK struct error *programs_load(struct programs *programs, struct points *points,
                                       const struct routines *routines,
                                       const struct features *features, bool show_verifier_log);
void programs_deinit(struct programs *programs);

/* Hits at which the kernel did not run a program, because one was running on that CPU. */
uint64_t programs_skipped_hits(const struct programs *programs);
