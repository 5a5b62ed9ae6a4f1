/* Where tracepoints are looked up: the running kernel's tracefs or, when nothing will be attached,
 * a copy of one under --symfs. */
#pragma once

#include "cli/options.h"
#include "cli/targets.h"
#include "image/field_type.h"
#include "resolve/tracepoint_search.h"

/* A zeroed struct is not open yet. */
struct tracepoint_target {
    struct object object; /* its path is that of tracefs */
    struct image image;   /* has the architecture, and knows C's own types */
    struct kernel_opener kernel;
    struct targets *targets;
    struct error *kernel_error; /* why `kernel` cannot be opened, once that was tried */
};

void tracepoint_target_deinit(struct tracepoint_target *target);

MUST_CHECK struct error *tracepoint_target_open(struct tracepoint_target *target,
                                                struct targets *targets);

/* Opens `target` if need be, and completes `search`, which has its point and its limit. */
MUST_CHECK struct error *tracepoint_target_search(struct tracepoint_target *target,
                                                  struct targets *targets,
                                                  struct target_option option,
                                                  struct tracepoint_search *search);
