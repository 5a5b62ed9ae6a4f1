/* The embedded BPF object, loaded: the maps that all probe programs share, the routines bound
 * to them, and the programs that follow a process's descendants. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "arch/arch.h"
#include "bpf/control.h"
#include "bpf/gather.h"
#include "emit/routines.h"
#include "run/features.h"
#include "run/points.h"
#include "run/scope_maps.h"

/* Waking this early leaves the consumer the rest of the ring to cover a stall. */
enum {
    RING_WAKE_AT_FRACTION = 16
};

struct runtime_options {
    const struct features *features;
    const struct plan *plan;
    const struct points *points;
    size_t ring_size; /* a power of two, and at least a page */
    size_t largest_record;
    size_t largest_group; /* of an aggregate with keys */
    uint64_t max_marks;   /* 0 for the default */
    const struct kernel_scope *scope;
};

struct runtime {
    struct arena arena;
    struct runtime_bpf *skeleton;
    struct routines routines;
    volatile struct control *control;
    volatile struct turns *turns;
    const volatile __u64 *nested_hits;
    int ring_fd;
};

/* On a zeroed struct. Call runtime_deinit even if it fails. */
MUST_CHECK struct error *runtime_init(struct runtime *runtime,
                                      const struct runtime_options *options);
void runtime_deinit(struct runtime *runtime);

int runtime_map_fd(const struct runtime *runtime, const char *name);

/* Those that were pushed out, or could not be set. Only once the probes are idle. */
uint64_t runtime_lost_marks(const struct runtime *runtime);

/* At most so many should have been followed, and were not. */
uint64_t runtime_unfollowed_tasks(const struct runtime *runtime);
void runtime_forget_process(const struct runtime *runtime, pid_t pid);

/* `path` is a /proc/PID/ns/pid. */
bool runtime_pid_namespace(const char *path, struct namespace_id *id);
/* Whether xprobe is in another than the initial one. */
bool runtime_is_in_pid_namespace(void);
