/* Tells the BPF runtime whose hits count. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/control.h"
#include "live/process.h"

enum {
    SCOPE_MOST_FOLLOWED_TASKS = 32768
};

struct kernel_scope {
    struct scope_settings settings;
    struct pids pids;
    const char *cgroup_path;
    /* The uprobes can be kept to those processes, so that others do not take the trap. */
    bool spares_others;
    bool has_unmapped_file; /* a probed file that none of them has mapped yet */
};

/* Before loading. */
void scope_maps_configure(struct bpf_object *object, const struct kernel_scope *scope);
MUST_CHECK struct error *scope_maps_fill(const struct bpf_object *object,
                                         const struct kernel_scope *scope);
/* The forks and execs at which the kernel did not run the programs that follow tasks. From Linux
 * 7.0 on, one can be preempted, and is then skipped on its CPU. The task may have been anyone's. */
uint64_t scope_maps_skipped_tasks(const struct bpf_object *object);
/* Once it has exited, its pid may become another's. */
void scope_maps_remove(const struct bpf_object *object, pid_t pid);
