/* Works out, from the running kernel's types, where a task has what decides whether it counts. */
#pragma once

#include "bpf/control.h"
#include "image/image.h"

MUST_CHECK struct error *task_layout_of_pids(struct image *kernel, struct pids_layout *layout);
/* In the cgroup v1 hierarchy that has `controller`. */
MUST_CHECK struct error *task_layout_of_cgroups(struct image *kernel, const char *controller,
                                                struct cgroups_layout *layout);
