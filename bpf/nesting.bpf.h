/* Keeps a probe from running inside another's program, where it could wait for a lock that the
 * outer one holds, or recurse without end. The kernel sees to that only among kprobes and
 * tracepoints, not when fentry or a uprobe is one of the two. */
#pragma once

#include "bpf/routine.bpf.h"

/* Such a program can also be preempted, so each task has a flag, picked by a hash. */
enum {
    NESTING_HASH_BITS = 9
};

struct nesting_flags {
    __u8 is_set[1 << NESTING_HASH_BITS];
};

/* Indexed by CPU. A lookup in a per-CPU map would call a function that can itself be probed. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __type(key, __u32);
    __type(value, struct nesting_flags);
    __uint(max_entries, 1); /* set before loading */
} nesting SEC(".maps");

volatile __u64 nested_hits = 0;

static __always_inline volatile __u8 *nesting_flag(void)
{
    __u32 cpu = bpf_get_smp_processor_id();
    struct nesting_flags *flags = bpf_map_lookup_elem(&nesting, &cpu);
    __u64 hash = scatter(bpf_get_current_task(), NESTING_HASH_BITS);
    return flags ? &flags->is_set[hash] : NULL;
}

/* Returns whether the program may run. Then nesting_leave must follow. */
ROUTINE long nesting_enter(void)
{
    volatile __u8 *flag = control.enabled ? nesting_flag() : NULL;
    if (!flag)
        return false;
    if (*flag) {
        atomic_add(&nested_hits, 1);
        return false;
    }
    *flag = true;
    return true;
}

/* A uprobe's program never runs inside another, so it only announces itself. */
ROUTINE long nesting_announce(void)
{
    volatile __u8 *flag = nesting_flag();
    if (flag)
        *flag = true;
    return true;
}

ROUTINE long nesting_leave(void)
{
    volatile __u8 *flag = nesting_flag();
    if (flag)
        *flag = false;
    return 0;
}
