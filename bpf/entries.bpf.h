/* Adding to the maps that hold something for a thread, and removing from them. */
#pragma once

#include "bpf/routine.bpf.h"

/* A task's address is soon used again, and its thread id changes in exec. */
struct thread_key {
    __u64 task;
    __u64 process;
};

/* Zeros to start a new element from, since one may not fit on the stack. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(__u64)); /* set before loading */
    __uint(max_entries, 1);
} blanks SEC(".maps");

/* The task that is changing a map on this CPU. A probe on the kernel's own locking, or in an NMI,
 * can fire in the middle of that, and would wait forever for the map's lock. */
struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __type(key, __u32);
    __type(value, __u64);
    __uint(max_entries, 1);
} map_writers SEC(".maps");

/* NULL if this task is already in the middle of a change. The caller ends its own by storing 0. */
static __always_inline volatile __u64 *begin_change(const struct thread_key *thread)
{
    volatile __u64 *writer = bpf_map_lookup_elem(&map_writers, &(__u32){0});
    if (!writer || *writer == thread->task)
        return NULL;
    *writer = thread->task;
    return writer;
}

static __always_inline struct thread_key current_thread(void)
{
    return (struct thread_key){bpf_get_current_task(), current_process()};
}

static __always_inline void *add_blank(void *map, const void *key, __u64 flags)
{
    void *blank = bpf_map_lookup_elem(&blanks, &(__u32){0});
    if (!blank || bpf_map_update_elem(map, key, blank, flags))
        return NULL;
    return bpf_map_lookup_elem(map, key);
}

static __always_inline void *add_entry(void *map, const void *key, const struct thread_key *thread,
                                       __u64 flags)
{
    volatile __u64 *writer = begin_change(thread);
    if (!writer)
        return NULL;
    void *entry = add_blank(map, key, flags);
    *writer = 0;
    return entry;
}

static __always_inline void *find_or_add(void *map, const void *key,
                                         const struct thread_key *thread)
{
    void *entry = bpf_map_lookup_elem(map, key);
    return entry ? entry : add_entry(map, key, thread, BPF_ANY);
}

static __always_inline bool remove_entry(void *map, const void *key,
                                         const struct thread_key *thread)
{
    volatile __u64 *writer = begin_change(thread);
    if (!writer)
        return false;
    long failed = bpf_map_delete_elem(map, key);
    *writer = 0;
    return !failed;
}
