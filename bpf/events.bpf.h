/* Getting a record to the consumer. Waking it costs more than the rest of a hit together, so
 * it is woken only when the ring has filled to a mark; a timer picks up anything less.
 * When nothing comes, the consumer sleeps until something does. */
#pragma once

#include "bpf/record.h"
#include "bpf/routine.bpf.h"

/* The kernel's header, and the padding behind a record. */
enum {
    RING_OVERHEAD = 16
};

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 4096); /* set before loading */
} events SEC(".maps");

/* Indexed by CPU. A per-CPU map would hold no more than 32K. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(struct scratch)); /* this and max_entries are set before loading */
    __uint(max_entries, 1);
} scratches SEC(".maps");

static __always_inline __u64 wakeup_flag(bool is_time_to_look)
{
    enum consumer_state state = control.consumer_state;
    if (state == CONSUMER_AWAKE ||
        (state == CONSUMER_NAPPING &&
         (!is_time_to_look ||
          bpf_ringbuf_query(&events, BPF_RB_AVAIL_DATA) < settings.wake_at_bytes)))
        return BPF_RB_NO_WAKEUP;
    control.consumer_state = CONSUMER_AWAKE;
    return BPF_RB_FORCE_WAKEUP;
}

static __always_inline void count_lost_event(void)
{
    atomic_add(&control.lost_events, 1);
}

/* The caller must be the first to test the result: Linux 6.1's verifier forgets that a
 * reservation was found not to be NULL. */
ROUTINE struct record *ring_reserve(__u64 size)
{
    return bpf_ringbuf_reserve(&events, size, 0);
}

ROUTINE long ring_was_full(void)
{
    count_lost_event();
    return 0;
}

ROUTINE long ring_submit(struct record *record)
{
    __u64 since_last_look = opaque((__u64)record) & (settings.look_every_bytes - 1);
    bpf_ringbuf_submit(record,
                       wakeup_flag(since_last_look < settings.scratch_size + RING_OVERHEAD));
    return 0;
}

ROUTINE long ring_discard(struct record *record)
{
    bpf_ringbuf_discard(record, wakeup_flag(true));
    return 0;
}

ROUTINE long filter_was_unreadable(void)
{
    atomic_add(&control.unreadable_filters, 1);
    return 0;
}

/* A uprobe's program can sleep or be preempted while it holds this CPU's scratch. Whoever finds
 * it taken gets NULL, and builds its record in the ring instead. */
ROUTINE struct record *scratch_claim(void)
{
    __u32 key = bpf_get_smp_processor_id();
    struct scratch *scratch = bpf_map_lookup_elem(&scratches, &key);
    if (!scratch)
        return NULL;
    /* Atomics that return a value need Linux 5.12. */
    atomic_add(&scratch->claims, 1);
    if (*(volatile __u64 *)&scratch->claims == 1)
        return (struct record *)scratch->record;
    atomic_add(&scratch->claims, -1);
    return NULL;
}

static __always_inline struct scratch *scratch_of(struct record *record)
{
    return (void *)record - __builtin_offsetof(struct scratch, record);
}

ROUTINE long scratch_release(struct record *record)
{
    atomic_add(&scratch_of(record)->claims, -1);
    return 0;
}

ROUTINE long scratch_submit(struct record *record)
{
    __u64 size = record->size;
    __u64 sent = scratch_of(record)->sent_bytes += size + RING_OVERHEAD;
    __u64 flag = wakeup_flag((sent & (settings.look_every_bytes - 1)) < size + RING_OVERHEAD);
    if (size > settings.scratch_size || bpf_ringbuf_output(&events, record, size, flag))
        count_lost_event();
    atomic_add(&scratch_of(record)->claims, -1);
    return 0;
}

ROUTINE long record_start(struct record *record, __u32 site, __u32 size)
{
    record->time_ns = bpf_ktime_get_ns();
    struct bpf_pidns_info ids = current_ids();
    record->pid = ids.tgid;
    record->tid = ids.pid;
    if (settings.task_fields.comm) {
        const __u64 *name = task_field(settings.task_fields.comm);
        ((__u64 *)record->comm)[0] = name[0];
        ((__u64 *)record->comm)[1] = name[1];
    } else {
        bpf_get_current_comm(record->comm, sizeof record->comm);
    }
    record->site = site;
    record->cpu = bpf_get_smp_processor_id();
    record->size = size;
    return 0;
}
