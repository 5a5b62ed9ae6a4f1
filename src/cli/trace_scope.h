/* From --pid, --container, --cgroup, --comm and --target-ns to what they stand for right now. */
#pragma once

#include "cli/kernel_types.h"
#include "cli/options.h"
#include "live/containers.h"
#include "live/view.h"
#include "run/scope_maps.h"

/* One of --pid, or the container's first. */
struct held_process {
    const char *title;
    pid_t pid;
    int pidfd;
    int maps_fd; /* reads as empty after an exec; negative for a container, or without privileges */
};

/* A zeroed struct can be given to trace_scope_deinit. */
struct trace_scope {
    const struct options *options;
    struct arena arena;
    struct held_process *held;
    size_t held_count;
    struct container container; /* its id is NULL without one */
    struct cgroup cgroup;       /* its path is NULL without one */
    struct view view;           /* its title is NULL if files are looked up as xprobe sees them */
};

MUST_CHECK struct error *trace_scope_init(struct trace_scope *scope, const struct options *options);
void trace_scope_deinit(struct trace_scope *scope);

/* Whatever else went wrong, this comes first: the target has gone meanwhile. Takes `error`, which
 * may be NULL, and otherwise returns it. */
MUST_CHECK struct error *trace_scope_check_target(struct trace_scope *scope, struct error *error);

/* As in "counting only ..."; NULL if a COMMAND alone, or nothing, narrows the trace. */
const char *trace_scope_describe(struct trace_scope *scope);

/* Adds the glob of --comm to `plan`. */
MUST_CHECK struct error *trace_scope_for_kernel(struct trace_scope *scope,
                                                struct kernel_types *types, struct plan *plan,
                                                struct kernel_scope *result);
