/* mark() and $since. Many a mark is never used, so a full map gives up its oldest. What is set and
 * what is used are counted, and xprobe can then tell how many went that way. */
#pragma once

#include "bpf/entries.bpf.h"
#include "bpf/marks.h"
#include "bpf/record.h"

enum {
    MARK_ATTEMPTS = 3,
    MARK_POLLS = 200, /* some microseconds, in which a hit on another CPU ends */
};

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

/* Returns once no hit holds that mark, unless that hit has been interrupted. */
STEP long mark_await(__u64 index, __u64 key)
{
    for (int i = 0; i < MARK_POLLS; i++) {
        struct kept_mark *mark = bpf_map_lookup_elem(&marks, &(struct mark_key){index, key});
        if (!mark || *(volatile __u64 *)&mark->set_ns != MARK_HELD)
            break;
    }
    return 0;
}

static __always_inline bool change_time(struct kept_mark *mark, __u64 from, __u64 to,
                                        bool has_compare_and_swap)
{
    if (has_compare_and_swap)
        return __sync_val_compare_and_swap(&mark->set_ns, from, to) == from;
    *(volatile __u64 *)&mark->set_ns = to;
    return true;
}

/* Gives its time, or MARK_HELD if another hit was first. An element that is deleted is at once used
 * for other keys. */
static __always_inline __u64 hold(struct kept_mark *mark, const struct mark_key *key,
                                  bool has_compare_and_swap)
{
    __u64 set_ns = *(volatile __u64 *)&mark->set_ns;
    if (set_ns == MARK_HELD || !change_time(mark, set_ns, MARK_HELD, has_compare_and_swap))
        return MARK_HELD;
    const volatile struct mark_key *held = &mark->key;
    if (held->index == key->index && held->key == key->key)
        return set_ns;
    mark->set_ns = set_ns;
    return MARK_HELD;
}

/* It is held from the start. NULL if another hit was first. */
static __always_inline struct kept_mark *add_mark(const struct mark_key *key)
{
    struct thread_key thread = current_thread();
    struct kept_mark *mark = add_entry(&marks, key, &thread, BPF_NOEXIST);
    if (mark)
        atomic_add(&control.open_marks, 1);
    return mark;
}

/* A mark that cannot be set counts as open, and so in the end as lost. */
static __always_inline struct record *open_mark(struct mark_key key, __u32 shape, __u32 size,
                                                bool has_compare_and_swap)
{
    for (int i = 0; i < MARK_ATTEMPTS; i++) {
        struct kept_mark *mark = bpf_map_lookup_elem(&marks, &key);
        if (!mark)
            mark = add_mark(&key);
        else if (hold(mark, &key, has_compare_and_swap) == MARK_HELD)
            mark = NULL;
        if (mark) {
            struct record *record = (struct record *)mark->record;
            mark->key = key;
            record->site = shape;
            record->size = size;
            return record;
        }
        mark_await(key.index, key.key);
    }
    atomic_add(&control.open_marks, 1);
    return NULL;
}

static __always_inline long seal_mark(struct record *record, bool has_compare_and_swap)
{
    return change_time(mark_of(record), MARK_HELD, bpf_ktime_get_ns(), has_compare_and_swap);
}

static __always_inline struct record *take_mark(struct mark_key key, bool has_compare_and_swap)
{
    for (int i = 0; i < MARK_ATTEMPTS; i++) {
        struct kept_mark *mark = bpf_map_lookup_elem(&marks, &key);
        if (!mark)
            break;
        __u64 set_ns = hold(mark, &key, has_compare_and_swap);
        if (set_ns == MARK_USED) {
            mark->set_ns = MARK_USED;
            break;
        }
        if (set_ns != MARK_HELD) {
            struct record *record = (struct record *)mark->record;
            record->time_ns = bpf_ktime_get_ns() - set_ns;
            return record;
        }
        mark_await(key.index, key.key);
    }
    return NULL;
}

/* Gives the record for the values, or NULL. mark_seal must follow. */
ROUTINE struct record *mark_open(__u64 index, __u64 key, __u32 shape, __u32 size)
{
    return open_mark((struct mark_key){index, key}, shape, size, true);
}

ROUTINE long mark_seal(struct record *record)
{
    return seal_mark(record, true);
}

/* NULL if there is no such mark. Otherwise mark_close must follow. */
ROUTINE struct record *mark_take(__u64 index, __u64 key)
{
    return take_mark((struct mark_key){index, key}, true);
}

/* The same three, for a kernel without compare-and-swap. */
ROUTINE struct record *mark_open_alone(__u64 index, __u64 key, __u32 shape, __u32 size)
{
    return open_mark((struct mark_key){index, key}, shape, size, false);
}

ROUTINE long mark_seal_alone(struct record *record)
{
    return seal_mark(record, false);
}

ROUTINE struct record *mark_take_alone(__u64 index, __u64 key)
{
    return take_mark((struct mark_key){index, key}, false);
}

ROUTINE long mark_close(struct record *record)
{
    struct kept_mark *mark = mark_of(record);
    struct mark_key key = mark->key;
    struct thread_key thread = current_thread();
    if (remove_entry(&marks, &key, &thread))
        atomic_add(&control.open_marks, -1);
    else
        mark->set_ns = MARK_USED;
    return 0;
}

ROUTINE long mark_key_was_unreadable(void)
{
    atomic_add(&control.unreadable_mark_keys, 1);
    return 0;
}

/* Makes the status of a kept value that of the fetch. */
ROUTINE long status_check(__u64 *out, __u64 status)
{
    *out = 0;
    return status;
}
