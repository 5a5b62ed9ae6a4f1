/* What code each process had mapped, and when. */
#pragma once

#include "base/table.h"
#include "stacks/perf_map.h"
#include "stacks/side_band.h"

struct dated_mapping {
    struct code_mapping mapping;
    uint64_t since_ns;
};

/* From a fork or an exec until the next exec, or the exit. */
struct process {
    uint32_t pid;
    uint32_t host_pid; /* 0 until a stack has told it */
    uint64_t since_ns;
    uint64_t ended_ns;              /* 0 while it runs */
    uint64_t inspected_ns;          /* when /proc last gave its mappings */
    bool is_foreign;                /* it is not known to share xprobe's /tmp and pids */
    struct dated_mapping *mappings; /* the oldest first */
    size_t mapping_count;
    struct perf_map_place place;
    struct perf_map *perf_map;
    struct process *earlier; /* with the same pid */
};

struct pid_index {
    struct arena arena;
    struct table table;      /* from a pid to its slot */
    struct process ***slots; /* each holds the latest process with its pid */
};

/* The caller sets `on_remap` and its context; the rest starts zeroed. */
struct processes {
    /* Addresses that it has used may now be other code. */
    void (*on_remap)(void *context, uint32_t host_pid);
    void *context;

    struct arena arena;
    struct pid_index by_pid;
    struct table paths;
    uint64_t lost_ns; /* of the latest loss of reports */
    uint64_t swept_ns;
};

void processes_deinit(struct processes *processes);

/* For those that were there before the reports began. */
void processes_inspect_all(struct processes *processes);
/* Forgets those that have long ended. */
void processes_sweep(struct processes *processes, uint64_t now_ns);
void processes_apply(struct processes *processes, const struct report *report);

/* Looks in /proc if the reports have not told it all. */
NEVER_NULL struct process *processes_find(struct processes *processes, uint32_t pid,
                                          uint64_t time_ns);
/* NULL if no code was there. It lasts until the next call of any of these. */
const struct code_mapping *processes_mapping(struct processes *processes, struct process *process,
                                             uint64_t address, uint64_t time_ns);
