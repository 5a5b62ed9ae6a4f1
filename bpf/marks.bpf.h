/* mark() and $since. Many a mark is never used, so a full map gives up its oldest. What is set and
 * what is used are counted, and xprobe can then tell how many went that way. */
#pragma once

#include "bpf/entries.bpf.h"
#include "bpf/marks.h"
#include "bpf/record.h"

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(key_size, sizeof(struct mark_key));
    __uint(value_size, sizeof(struct kept_mark)); /* this and max_entries are set before loading */
    __uint(max_entries, 1);
} marks SEC(".maps");

static __always_inline struct kept_mark *mark_of(struct record *record)
{
    return (void *)record - __builtin_offsetof(struct kept_mark, record);
}

/* Gives the record for the values, or NULL. mark_seal must follow. */
ROUTINE struct record *mark_open(__u64 index, __u64 key, __u32 shape, __u32 size)
{
    struct mark_key whole = {index, key};
    struct kept_mark *mark = bpf_map_lookup_elem(&marks, &whole);
    if (!mark) {
        struct thread_key thread = current_thread();
        __sync_fetch_and_add(&control.open_marks, 1);
        mark = find_or_add(&marks, &whole, &thread);
    }
    if (!mark)
        return NULL;
    mark->set_ns = 0;
    mark->key = whole;
    struct record *record = (struct record *)mark->record;
    record->site = shape;
    record->size = size;
    return record;
}

ROUTINE long mark_seal(struct record *record)
{
    mark_of(record)->set_ns = bpf_ktime_get_ns();
    return 0;
}

static __always_inline struct record *take(__u64 index, __u64 key, bool has_compare_and_swap)
{
    struct kept_mark *mark = bpf_map_lookup_elem(&marks, &(struct mark_key){index, key});
    __u64 set_ns = mark ? *(volatile __u64 *)&mark->set_ns : 0;
    if (!mark || !set_ns)
        return NULL;
    if (!has_compare_and_swap)
        mark->set_ns = 0;
    else if (__sync_val_compare_and_swap(&mark->set_ns, set_ns, 0) != set_ns)
        return NULL;
    struct record *record = (struct record *)mark->record;
    record->time_ns = bpf_ktime_get_ns() - set_ns;
    return record;
}

/* NULL if there is no such mark. Otherwise mark_close must follow. */
ROUTINE struct record *mark_take(__u64 index, __u64 key)
{
    return take(index, key, true);
}

ROUTINE struct record *mark_take_alone(__u64 index, __u64 key)
{
    return take(index, key, false);
}

ROUTINE long mark_close(struct record *record)
{
    struct kept_mark *mark = mark_of(record);
    struct mark_key key = mark->key;
    struct thread_key thread = current_thread();
    /* Another CPU may have set it again already. */
    if (!*(volatile __u64 *)&mark->set_ns && remove_entry(&marks, &key, &thread))
        __sync_fetch_and_add(&control.open_marks, -1);
    return 0;
}

ROUTINE long mark_key_was_unreadable(void)
{
    __sync_fetch_and_add(&control.unreadable_mark_keys, 1);
    return 0;
}

/* Makes the status of a kept value that of the fetch. */
ROUTINE long status_check(__u64 *out, __u64 status)
{
    *out = 0;
    return status;
}
