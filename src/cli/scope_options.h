/* The options that say whose calls count. */
#pragma once

#include "live/process.h"

struct scope_options {
    struct pids pids;
    const char *container;
    const char *cgroup;
    const char *comm;
    pid_t target_ns;
    bool follows_forks;
};

struct options;

MUST_CHECK struct error *scope_options_apply(struct scope_options *scope, struct arena *arena,
                                             int option, const char *value);
/* Whether they suit each other and the action, which `action_option` asked for. */
MUST_CHECK struct error *scope_options_check(const struct options *options,
                                             const char *action_option);
