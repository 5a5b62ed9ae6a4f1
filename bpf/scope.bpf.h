/* Whose hits count. A COMMAND's descendants are followed by their task pointers, which the
 * scheduler's raw tracepoints give without any kernel type. */
#pragma once

#include "bpf/routine.bpf.h"

enum task_state {
    TASK_STARTING, /* xprobe's child, which still runs xprobe's code */
    TASK_TRACED,
};

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, 1); /* raised before loading when there is a COMMAND */
    __type(key, __u64);
    __type(value, __u32);
} followed_tasks SEC(".maps");

static __always_inline bool is_xprobe(void)
{
    return current_ids().tgid == settings.own_pid;
}

static __always_inline __u32 *state_of_current_task(void)
{
    __u64 task = bpf_get_current_task();
    return bpf_map_lookup_elem(&followed_tasks, &task);
}

/* Runs in the parent, for threads too, before the child is first scheduled. */
SEC("raw_tp/sched_process_fork")
int follow_fork(struct bpf_raw_tracepoint_args *context)
{
    __u64 child = context->args[1];
    __u32 state = TASK_TRACED;
    if (is_xprobe()) {
        state = TASK_STARTING;
    } else if (!state_of_current_task()) {
        /* Had the kernel skipped follow_free, a stranger would inherit the old task's entry. */
        bpf_map_delete_elem(&followed_tasks, &child);
        return 0;
    }
    if (bpf_map_update_elem(&followed_tasks, &child, &state, BPF_ANY))
        __sync_fetch_and_add(&control.unfollowed_tasks, 1);
    return 0;
}

SEC("raw_tp/sched_process_exec")
int follow_exec(struct bpf_raw_tracepoint_args *context __attribute__((unused)))
{
    __u32 *state = state_of_current_task();
    if (state)
        *state = TASK_TRACED;
    return 0;
}

/* Not sched_process_exit: a task closes its files and tells its parent after that. */
SEC("raw_tp/sched_process_free")
int follow_free(struct bpf_raw_tracepoint_args *context)
{
    __u64 task = context->args[0];
    bpf_map_delete_elem(&followed_tasks, &task);
    return 0;
}

ROUTINE long hit_is_wanted(enum reach reach)
{
    if (!control.enabled)
        return false;
    if (reach == REACH_ANY_TASK)
        return true;
    if (reach == REACH_ALL_BUT_XPROBE || !settings.command_only)
        return !is_xprobe();
    __u32 *state = state_of_current_task();
    return state && *state == TASK_TRACED;
}
