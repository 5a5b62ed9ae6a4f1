/* Finds a running container by what its user calls it. */
#pragma once

#include "live/cgroups.h"

struct container {
    const char *id;
    struct strings names;
    pid_t first_process;
    /* Holds all of its processes and no others. Without one, its PID namespace does. */
    struct cgroup cgroup;
};

/* `name` is a name, an id, or the start of one id. */
MUST_CHECK struct error *container_find(struct arena *arena, const char *name, bool may_use_v1,
                                        struct container *container);

/* Its name, or else its id as engines shorten it. */
NEVER_NULL const char *container_label(struct arena *arena, const struct container *container);
struct pids container_members(struct arena *arena, const struct container *container);
