/* Getting a record to the consumer. Waking it costs more than the rest of a hit together, so
 * it is woken only when the ring has filled to a mark; a timer picks up anything less. */
#pragma once

#include "bpf/record.h"
#include "bpf/routine.bpf.h"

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

static __always_inline __u64 wakeup_flag(void)
{
    if (!control.consumer_asleep ||
        bpf_ringbuf_query(&events, BPF_RB_AVAIL_DATA) < settings.wake_at_bytes)
        return BPF_RB_NO_WAKEUP;
    control.consumer_asleep = false;
    return BPF_RB_FORCE_WAKEUP;
}

static __always_inline void count_lost_event(void)
{
    __sync_fetch_and_add(&control.lost_events, 1);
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
    bpf_ringbuf_submit(record, wakeup_flag());
    return 0;
}

ROUTINE long ring_discard(struct record *record)
{
    bpf_ringbuf_discard(record, wakeup_flag());
    return 0;
}

ROUTINE long filter_was_unreadable(void)
{
    __sync_fetch_and_add(&control.unreadable_filters, 1);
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
    __sync_fetch_and_add(&scratch->claims, 1);
    if (*(volatile __u64 *)&scratch->claims == 1)
        return (struct record *)scratch->record;
    __sync_fetch_and_add(&scratch->claims, -1);
    return NULL;
}

static __always_inline void give_back(struct record *record)
{
    struct scratch *scratch = (void *)record - __builtin_offsetof(struct scratch, record);
    __sync_fetch_and_add(&scratch->claims, -1);
}

ROUTINE long scratch_release(struct record *record)
{
    give_back(record);
    return 0;
}

ROUTINE long scratch_submit(struct record *record)
{
    __u64 size = record->size;
    if (size > settings.scratch_size || bpf_ringbuf_output(&events, record, size, wakeup_flag()))
        count_lost_event();
    give_back(record);
    return 0;
}

ROUTINE long record_start(struct record *record, __u32 site, __u32 size)
{
    record->time_ns = bpf_ktime_get_ns();
    struct bpf_pidns_info ids = current_ids();
    record->pid = ids.tgid;
    record->tid = ids.pid;
    bpf_get_current_comm(record->comm, sizeof record->comm);
    record->site = site;
    record->cpu = bpf_get_smp_processor_id();
    record->size = size;
    return 0;
}
