/* Notices what becomes of the traced processes, container and cgroup, and says so. */
#pragma once

#include "cli/trace_scope.h"
#include "run/tracer.h"

/* A zeroed struct can be given to scope_watch_deinit. */
struct scope_watch {
    struct trace_scope *scope;
    const struct tracer *tracer;
    int exits_fd; /* readable when a process has exited */
    struct watched_process *processes;
    size_t living;
    int64_t next_look_ns;
};

/* Warns if the kernel has set no probe in a file that runs. */
MUST_CHECK struct error *scope_watch_init(struct scope_watch *watch, struct trace_scope *scope,
                                          const struct targets *targets,
                                          const struct tracer *tracer);
void scope_watch_deinit(struct scope_watch *watch);

/* Returns true once nothing is left to trace. */
bool scope_watch_update(struct scope_watch *watch);
