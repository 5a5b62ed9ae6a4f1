/* Pairs each return with its own entry. A call is known by its task and its stack frame, which
 * holds under recursion, interrupts, longjmp and coroutines. What a call that never returns leaves
 * behind is overwritten by the next in that frame, or else is the first to be evicted. */
#pragma once

#include "bpf/calls.h"
#include "bpf/entries.bpf.h"
#include "bpf/record.h"

struct call_key {
    struct thread_key thread;
    __u64 frame;
    __u64 site;
    __u64 link; /* in a chain of tail calls that comes back to the same function */
};

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(key_size, sizeof(struct call_key));
    __uint(value_size, sizeof(struct kept_call)); /* this and max_entries are set before loading */
    __uint(max_entries, 1);
} kept_calls SEC(".maps");

static __always_inline void set_state(struct kept_call *call, __u32 state)
{
    if ((call->state ^ state) & CALL_MISSED)
        __sync_fetch_and_add(&control.missed_returns, state & CALL_MISSED ? 1 : -1);
    call->state = state;
}

static __always_inline struct kept_call *add_call(struct call_key *key, __u64 arming)
{
    struct kept_call *first =
        arming & (ARMING_CHAINED | ARMING_RESUMED) ? bpf_map_lookup_elem(&kept_calls, key) : NULL;
    if (first && first->state == CALL_JUMPING) {
        first->state = 0;
        return NULL;
    }
    if (first && first->state == 0 && (arming & ARMING_CHAINED)) {
        if (arming & ARMING_MISSED)
            return NULL;
        key->link = ++first->chained;
    }
    return add_blank(&kept_calls, key, BPF_ANY);
}

/* Gives the record for the entry's values, or NULL. A call that looks missed is kept too: another
 * tracer can make it look so. */
ROUTINE struct record *call_open(__u64 frame, __u64 site, __u64 arming, __u32 size)
{
    if (arming & ARMING_MISSED)
        __sync_fetch_and_add(&control.missed_returns, 1);
    struct call_key key = {current_thread(), frame, site, 0};
    volatile __u64 *writer = begin_change(&key.thread);
    if (!writer)
        return NULL;
    struct kept_call *call = add_call(&key, arming);
    *writer = 0;
    if (!call)
        return NULL;
    call->state = arming & ARMING_MISSED ? CALL_MISSED : 0;
    struct record *record = (struct record *)call->record;
    record->size = size;
    record->time_ns = bpf_ktime_get_ns();
    return record;
}

/* NULL if the entry was not seen, or has been evicted. */
ROUTINE struct record *call_find(__u64 frame, __u64 site)
{
    __u64 now = bpf_ktime_get_ns();
    struct call_key key = {current_thread(), frame, site, 0};
    volatile __u64 *writer = begin_change(&key.thread);
    if (!writer)
        return NULL;
    *writer = 0;
    struct kept_call *call = bpf_map_lookup_elem(&kept_calls, &key);
    if (call && call->chained) {
        key.link = call->chained;
        call = bpf_map_lookup_elem(&kept_calls, &key);
    }
    if (!call)
        return NULL;
    set_state(call, 0);
    struct record *record = (struct record *)call->record;
    record->time_ns = now - record->time_ns;
    return record;
}

ROUTINE long call_close(__u64 frame, __u64 site)
{
    struct call_key key = {current_thread(), frame, site, 0};
    struct kept_call *first = bpf_map_lookup_elem(&kept_calls, &key);
    if (first && first->chained)
        key.link = first->chained--;
    remove_entry(&kept_calls, &key, &key.thread);
    return 0;
}

/* At a jump out of the function. */
ROUTINE long call_leaves(__u64 frame, __u64 site, __u32 state)
{
    struct kept_call *call =
        bpf_map_lookup_elem(&kept_calls, &(struct call_key){current_thread(), frame, site, 0});
    if (call)
        set_state(call, state);
    return 0;
}

/* At the start of a function that it may jump to. Unless it just did, a call that is kept for this
 * frame was left by a longjmp or an exception, and must not take this one's return. */
ROUTINE long call_arrives(__u64 frame, __u64 site)
{
    struct call_key key = {current_thread(), frame, site, 0};
    struct kept_call *call = bpf_map_lookup_elem(&kept_calls, &key);
    if (call && (call->state & CALL_JUMPING))
        set_state(call, 0);
    else if (call)
        remove_entry(&kept_calls, &key, &key.thread);
    return 0;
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
