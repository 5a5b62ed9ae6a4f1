/* Control groups, found through the file systems that show them. /proc/PID/cgroup is not used: its
 * paths depend on the reader's cgroup namespace. */
#pragma once

#include "live/process.h"

struct cgroup {
    const char *path; /* of its folder; NULL for none */
    uint64_t id;
    const char *controller; /* one of its hierarchy's in cgroup v1; NULL in v2 */
};

struct cgroups {
    struct cgroup *items;
    size_t count;
};

/* `name` is a folder, a path as in /proc/PID/cgroup, or the last part of one cgroup's path. */
MUST_CHECK struct error *cgroup_find(struct arena *arena, const char *name, struct cgroup *cgroup);
/* False once it has been removed, even if another has its name by now. */
bool cgroup_exists(const struct cgroup *cgroup);

/* The hierarchy that container runtimes use, each cgroup before those below it. */
struct cgroups cgroups_of_containers(struct arena *arena, bool may_be_v1);

/* The processes in it that xprobe can see, without and with those below it. */
struct pids cgroup_own_members(struct arena *arena, const struct cgroup *cgroup);
struct pids cgroup_members(struct arena *arena, const struct cgroup *cgroup);
