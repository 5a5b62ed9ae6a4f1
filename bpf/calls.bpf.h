/* Pairs each return with its own entry. A call is known by its task and its stack frame, which
 * holds under recursion, interrupts, longjmp and coroutines. What a call that never returns leaves
 * behind is overwritten by the next in that frame, or else is the first to be evicted.
 *
 * A goroutine changes threads and its stack moves, so its calls are known by it and by their depth
 * in its stack. `goroutine` is 0 for any other code. */
#pragma once

#include "bpf/kept_calls.bpf.h"
#include "bpf/record.h"

static __always_inline struct call_key key_of(__u64 frame, __u64 site, __u64 goroutine,
                                              struct go_stack *stack)
{
    struct call_key key = {current_thread(), frame, site, 0};
    *stack = (struct go_stack){0};
    if (goroutine) {
        bpf_probe_read_user(stack, sizeof *stack, (void *)goroutine);
        key.thread.task = goroutine;
        key.frame = stack->high - frame;
    }
    return key;
}

static __always_inline void set_state(struct kept_call *call, __u32 state)
{
    if ((call->state ^ state) & CALL_MISSED)
        atomic_add(&control.missed_returns, state & CALL_MISSED ? 1 : -1);
    call->state = state;
}

static __always_inline struct kept_call *add_call(struct call_key *key, __u64 arming)
{
    struct kept_call *first = arming & (ARMING_CHAINED | ARMING_RESUMED) ? find_call(key) : NULL;
    if (first && first->state == CALL_JUMPING) {
        first->state = 0;
        return NULL;
    }
    if (first && first->state == 0 && (arming & ARMING_CHAINED)) {
        if (arming & ARMING_MISSED)
            return NULL;
        key->link = ++first->chained;
    }
    return put_call(key);
}

/* Gives the record for the entry's values, or NULL. A call that looks missed is kept too: another
 * tracer can make it look so. */
ROUTINE struct record *call_open(__u64 frame, __u64 site, __u64 arming, __u32 size, __u64 goroutine)
{
    if (arming & ARMING_MISSED)
        atomic_add(&control.missed_returns, 1);
    struct go_stack stack;
    struct call_key key = key_of(frame, site, goroutine, &stack);
    struct thread_key thread = current_thread();
    volatile __u64 *writer = begin_change(&thread);
    if (!writer)
        return NULL;
    struct kept_call *call = add_call(&key, arming);
    *writer = 0;
    if (!call)
        return NULL;
    call->state = arming & ARMING_MISSED ? CALL_MISSED : 0;
    call->stack = stack;
    struct record *record = (struct record *)call->record;
    record->size = size;
    record->time_ns = bpf_ktime_get_ns();
    return record;
}

/* NULL if the entry was not seen, or has been evicted. */
ROUTINE struct record *call_find(__u64 frame, __u64 site, __u64 goroutine)
{
    __u64 now = bpf_ktime_get_ns();
    struct go_stack stack;
    struct call_key key = key_of(frame, site, goroutine, &stack);
    struct thread_key thread = current_thread();
    volatile __u64 *writer = begin_change(&thread);
    if (!writer)
        return NULL;
    *writer = 0;
    struct kept_call *call = find_call(&key);
    if (call && call->chained) {
        key.link = call->chained;
        call = find_call(&key);
    }
    if (!call)
        return NULL;
    set_state(call, 0);
    call->stack_moved_by = stack.high - call->stack.high;
    struct record *record = (struct record *)call->record;
    record->time_ns = now - record->time_ns;
    return record;
}

ROUTINE long call_close(__u64 frame, __u64 site, __u64 goroutine)
{
    struct call_key key = key_of(frame, site, goroutine, &(struct go_stack){0});
    struct kept_call *first = find_call(&key);
    if (first && first->chained)
        key.link = first->chained--;
    remove_call(&key);
    return 0;
}

/* At a jump out of the function. */
ROUTINE long call_leaves(__u64 frame, __u64 site, __u32 state, __u64 goroutine)
{
    struct call_key key = key_of(frame, site, goroutine, &(struct go_stack){0});
    struct kept_call *call = find_call(&key);
    if (call)
        set_state(call, state);
    return 0;
}

/* At the start of a function that it may jump to. Unless it just did, a call that is kept for this
 * frame was left by a longjmp or an exception, and must not take this one's return. */
ROUTINE long call_arrives(__u64 frame, __u64 site, __u64 goroutine)
{
    struct call_key key = key_of(frame, site, goroutine, &(struct go_stack){0});
    struct kept_call *call = find_call(&key);
    if (call && (call->state & CALL_JUMPING))
        set_state(call, 0);
    else if (call)
        remove_call(&key);
    return 0;
}

/* Where what lay at `address` at the entry is now. `record` is from call_find. */
ROUTINE __u64 follow_moved_stack(__u64 address, const char *record)
{
    if (!record)
        return address;
    const struct kept_call *call =
        (const void *)(record - __builtin_offsetof(struct kept_call, record));
    /* All ones inside the old stack. A branch would double the verifier's paths at each read. */
    __u64 is_inside =
        (__s64)opaque((address - call->stack.high) & ~(address - call->stack.low)) >> 63;
    return address + (opaque(is_inside) & call->stack_moved_by);
}

/* Appends a kept string to `record`. Its bounds are as in memory.bpf.h. */
ROUTINE long append_kept_text(struct record *record, struct record_string *slot, const char *text,
                              __u64 length, __u64 latest_start)
{
    __u64 start = record->size;
    if (start > latest_start || bpf_probe_read_kernel((char *)record + start, length, text))
        return STATUS_BAD_ADDRESS;
    slot->offset = start;
    slot->length = length;
    record->size = start + length;
    return STATUS_OK;
}
