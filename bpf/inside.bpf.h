/* $in(FUNC). A thread's outermost call of FUNC is kept from its entry to its return. A longjmp or
 * an exception skips the return, so a program's call also ends where those land. Not every such
 * place is known, and so it is checked against its stack too. */
#pragma once

#include "bpf/entries.bpf.h"
#include "bpf/memory.bpf.h"

/* A stack pointer further off is on another stack, such as that of a signal handler. */
enum {
    LARGEST_STACK = 8 << 20
};

struct inside_key {
    struct thread_key thread;
    __u64 function;
};

struct outermost_call {
    __u64 frame;
    __u64 return_address; /* 0 unless it lies at `frame` */
    __u64 is_in_program;
};

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __type(key, struct inside_key);
    __type(value, struct outermost_call);
    __uint(max_entries, 1); /* raised before loading */
} outermost_calls SEC(".maps");

/* `stack_pointer` is the program's, or 0. */
static __always_inline bool is_above(const struct outermost_call *call, __u64 stack_pointer)
{
    return call->is_in_program && stack_pointer - call->frame - 1 < LARGEST_STACK;
}

static __always_inline bool is_overwritten(const struct outermost_call *call)
{
    __u64 found = 0;
    if (call->return_address)
        bpf_probe_read_user(&found, sizeof found, (void *)call->frame);
    return found != call->return_address && !(found && found % SMALLEST_PAGE == 0);
}

static __always_inline bool is_under_way(const struct outermost_call *call, __u64 stack_pointer)
{
    return !is_above(call, stack_pointer) && !is_overwritten(call);
}

ROUTINE long inside_enter(__u64 frame, __u64 function, __u64 is_in_program,
                          __u64 has_return_address)
{
    struct inside_key key = {current_thread(), function};
    struct outermost_call *call = find_or_add(&outermost_calls, &key, &key.thread);
    if (!call || (call->frame && call->frame != frame && is_under_way(call, frame)))
        return 0;
    *call = (struct outermost_call){.frame = frame, .is_in_program = is_in_program};
    if (has_return_address)
        bpf_probe_read_user(&call->return_address, sizeof call->return_address, (void *)frame);
    return 0;
}

ROUTINE long inside_leave(__u64 frame, __u64 function)
{
    struct inside_key key = {current_thread(), function};
    const struct outermost_call *call = bpf_map_lookup_elem(&outermost_calls, &key);
    if (call && call->frame == frame)
        remove_entry(&outermost_calls, &key, &key.thread);
    return 0;
}

ROUTINE long inside_land(__u64 stack_pointer, __u64 function)
{
    struct inside_key key = {current_thread(), function};
    const struct outermost_call *call = bpf_map_lookup_elem(&outermost_calls, &key);
    if (call && is_above(call, stack_pointer + 1))
        remove_entry(&outermost_calls, &key, &key.thread);
    return 0;
}

ROUTINE long is_inside(__u64 *out, __u64 stack_pointer, __u64 function)
{
    struct inside_key key = {current_thread(), function};
    const struct outermost_call *call = bpf_map_lookup_elem(&outermost_calls, &key);
    *out = call && is_under_way(call, stack_pointer);
    /* A hit above a frame that is intact may be on the stack of a handler or a coroutine. */
    if (call && !*out && (!call->return_address || is_overwritten(call)))
        remove_entry(&outermost_calls, &key, &key.thread);
    return STATUS_OK;
}
