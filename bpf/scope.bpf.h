/* Whose hits count. Descendants are followed by their task pointers, which the scheduler's raw
 * tracepoints give without any kernel type. */
#pragma once

#include "bpf/routine.bpf.h"
#include "bpf/texts.bpf.h"

enum task_state {
    TASK_STARTING, /* xprobe's child, which still runs xprobe's code */
    TASK_TRACED,
};

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 1); /* raised before loading */
    __type(key, __u64);
    __type(value, __u32);
} followed_tasks SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 1); /* raised before loading */
    __type(key, __u32);
    __type(value, __u32);
} listed_processes SEC(".maps");

/* It becomes an array of cgroups only for CGROUP_BY_MAP: a sleepable program may not refer to one.
 */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, 1);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(__u32));
} chosen_cgroup SEC(".maps");

enum {
    HINT_BITS = 9
};

/* Those of followed_tasks that are traced and that no other has displaced. It spares a look-up. */
volatile __u64 traced_hints[1 << HINT_BITS] = {0};

static __always_inline volatile __u64 *hint_of(__u64 task)
{
    return &traced_hints[scatter(task, HINT_BITS)];
}

static __always_inline void drop_hint(__u64 task)
{
    if (*hint_of(task) == task)
        *hint_of(task) = 0;
}

/* Run once, by xprobe itself. */
SEC("raw_tp")
int find_own_namespace(void *context __attribute__((unused)))
{
    __u64 pid = kernel_word(bpf_get_current_task() + settings.scope.pids_layout.pid, 0);
    control.own_level = (__u32)kernel_word(pid + settings.scope.pids_layout.level, 0);
    control.own_namespace = id_at_own_level(pid).namespace;
    return !control.own_namespace;
}

static __always_inline bool is_xprobe(void)
{
    return current_ids().tgid == settings.own_pid;
}

static __always_inline __u32 *state_of_current_task(void)
{
    __u64 task = bpf_get_current_task();
    return bpf_map_lookup_elem(&followed_tasks, &task);
}

static __always_inline bool is_listed(void)
{
    if (!settings.scope.has_pids)
        return false;
    __u32 pid = current_ids().tgid;
    return bpf_map_lookup_elem(&listed_processes, &pid);
}

/* Runs in the parent, for threads too, before the child is first scheduled. */
SEC("raw_tp/sched_process_fork")
int follow_fork(struct bpf_raw_tracepoint_args *context)
{
    __u64 child = context->args[1];
    __u32 state = TASK_TRACED;
    drop_hint(child);
    if (settings.scope.has_command && is_xprobe()) {
        state = TASK_STARTING;
    } else if (!state_of_current_task() && !is_listed()) {
        /* Had the kernel skipped follow_free, a stranger would inherit the old task's entry. */
        bpf_map_delete_elem(&followed_tasks, &child);
        return 0;
    }
    if (bpf_map_update_elem(&followed_tasks, &child, &state, BPF_ANY)) {
        atomic_add(&control.unfollowed_tasks, 1);
        return 0;
    }
    atomic_add(&control.living_tasks, 1);
    if (state == TASK_TRACED)
        *hint_of(child) = child;
    return 0;
}

SEC("raw_tp/sched_process_exec")
int follow_exec(struct bpf_raw_tracepoint_args *context __attribute__((unused)))
{
    __u32 *state = state_of_current_task();
    if (!state)
        return 0;
    *state = TASK_TRACED;
    __u64 task = bpf_get_current_task();
    *hint_of(task) = task;
    return 0;
}

SEC("raw_tp/sched_process_exit")
int follow_exit(struct bpf_raw_tracepoint_args *context __attribute__((unused)))
{
    if (state_of_current_task())
        atomic_add(&control.living_tasks, -1);
    return 0;
}

/* Not sched_process_exit: a task closes its files and tells its parent after that. */
SEC("raw_tp/sched_process_free")
int follow_free(struct bpf_raw_tracepoint_args *context)
{
    __u64 task = context->args[0];
    drop_hint(task);
    bpf_map_delete_elem(&followed_tasks, &task);
    return 0;
}

static __always_inline bool is_chosen_task(void)
{
    if (!settings.scope.has_command && !settings.scope.has_pids)
        return !is_xprobe();
    if (is_listed())
        return true;
    if (!settings.scope.has_command && !settings.scope.follows_forks)
        return false;
    __u64 task = bpf_get_current_task();
    if (*hint_of(task) == task)
        return true;
    __u32 *state = state_of_current_task();
    return state && *state == TASK_TRACED;
}

/* Its level is not known, since xprobe may be in a cgroup namespace. */
static __always_inline bool has_cgroup_as_ancestor(void)
{
    for (int level = 0; level < DEEPEST_CGROUP; level++) {
        __u64 id = bpf_get_current_ancestor_cgroup_id(level);
        if (!id || id == settings.scope.cgroup_id)
            return id;
    }
    return false;
}

/* No helper knows cgroup v1. */
static __always_inline bool has_v1_cgroup_as_ancestor(void)
{
    const volatile struct cgroups_layout *layout = &settings.scope.cgroups_layout;
    __u64 set = kernel_word(bpf_get_current_task() + layout->set, 0);
    __u64 state = kernel_word(set + layout->state, 0);
    for (int depth = 0; state && depth < DEEPEST_CGROUP; depth++) {
        __u64 node = kernel_word(kernel_word(state + layout->cgroup, 0) + layout->node, 0);
        if (kernel_word(node + layout->id, 0) == settings.scope.cgroup_id)
            return true;
        state = kernel_word(state + layout->parent, 0);
    }
    return false;
}

static __always_inline bool is_in_chosen_cgroup(void)
{
    switch (settings.scope.cgroup_test) {
    case CGROUP_BY_ANCESTORS:
        return has_cgroup_as_ancestor();
    case CGROUP_BY_MAP:
        return bpf_current_task_under_cgroup(&chosen_cgroup, 0) == 1;
    case CGROUP_BY_LAYOUT:
        return has_v1_cgroup_as_ancestor();
    default:
        return true;
    }
}

static __always_inline bool is_in_chosen_namespace(void)
{
    struct bpf_pidns_info ids;
    return !settings.scope.namespace.inode ||
           !bpf_get_ns_current_pid_tgid(settings.scope.namespace.device,
                                        settings.scope.namespace.inode, &ids, sizeof ids);
}

static __always_inline bool has_chosen_name(void)
{
    __u64 states = settings.scope.name_states;
    if (!states)
        return true;
    const struct glob *glob = bpf_map_lookup_elem(&globs, &(__u32){settings.scope.name_glob});
    __u64 words[2] = {0};
    bpf_get_current_comm(words, sizeof words);
    return glob && glob_word(glob, glob_word(glob, states, words[0]), words[1]) & GLOB_MATCHED;
}

static __always_inline bool is_within(enum reach reach)
{
    if (!control.enabled)
        return false;
    if (reach == REACH_ANY_TASK)
        return true;
    if (reach == REACH_ALL_BUT_XPROBE)
        return !is_xprobe();
    return is_chosen_task();
}

ROUTINE long hit_is_wanted(enum reach reach)
{
    return is_within(reach);
}

/* A routine of its own, because the kernel is slow to remove the code that a trace does not need.
 */
ROUTINE long hit_is_in_narrow_scope(enum reach reach)
{
    return is_within(reach) && is_in_chosen_cgroup() && is_in_chosen_namespace() &&
           has_chosen_name();
}
