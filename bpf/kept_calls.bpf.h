/* Where calls wait for their returns. Adding to a hash map and removing from it cost more than the
 * two traps, so a call takes a slot of an array if the one for its key is free. A key is never in
 * both. Only the key's own thread or goroutine looks for it. */
#pragma once

#include "bpf/calls.h"
#include "bpf/entries.bpf.h"

struct call_key {
    struct thread_key thread;
    __u64 frame;
    __u64 site;
    __u64 link; /* in a chain of tail calls that comes back to the same function */
};

/* A struct kept_call follows it. */
struct call_slot {
    __u64 claims;
    __u64 displaced; /* the calls that may be in the hash map instead */
    struct call_key key;
};

_Static_assert(sizeof(struct call_slot) == CALL_SLOT_HEADER_SIZE, "src sizes the map");

/* The sizes of both are set before loading. */
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(key_size, sizeof(struct call_key));
    __uint(value_size, sizeof(struct kept_call));
    __uint(max_entries, 1);
} kept_calls SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(struct call_slot) + sizeof(struct kept_call));
    __uint(max_entries, 1);
} call_slots SEC(".maps");

static __always_inline volatile struct call_slot *slot_of(const struct call_key *key)
{
    if (!settings.has_call_slots)
        return NULL;
    __u32 index = scatter(key->thread.task + key->frame + key->site + key->link, CALL_SLOT_BITS);
    return bpf_map_lookup_elem(&call_slots, &index);
}

/* With one branch, for the verifier's sake. */
static __always_inline bool slot_holds(const volatile struct call_slot *slot,
                                       const struct call_key *key)
{
    return !opaque((slot->key.thread.task ^ key->thread.task) |
                   (slot->key.thread.process ^ key->thread.process) |
                   (slot->key.frame ^ key->frame) | (slot->key.site ^ key->site) |
                   (slot->key.link ^ key->link));
}

static __always_inline struct kept_call *find_call(const struct call_key *key)
{
    volatile struct call_slot *slot = slot_of(key);
    if (slot && slot_holds(slot, key))
        return (struct kept_call *)(slot + 1);
    return slot && !slot->displaced ? NULL : bpf_map_lookup_elem(&kept_calls, key);
}

/* The task goes in last, since it is what makes the key anyone's. */
static __always_inline bool claim_slot(volatile struct call_slot *slot, const struct call_key *key)
{
    atomic_add(&slot->claims, 1);
    if (slot->claims != 1) {
        atomic_add(&slot->claims, -1);
        return false;
    }
    slot->key.thread.process = key->thread.process;
    slot->key.frame = key->frame;
    slot->key.site = key->site;
    slot->key.link = key->link;
    slot->key.thread.task = key->thread.task;
    return true;
}

/* It replaces a call with the same key. Only its record may hold anything. */
static __always_inline struct kept_call *put_call(const struct call_key *key)
{
    volatile struct call_slot *slot = slot_of(key);
    if (slot && !(slot->displaced && bpf_map_lookup_elem(&kept_calls, key))) {
        if (slot_holds(slot, key) || claim_slot(slot, key)) {
            struct kept_call *call = (struct kept_call *)(slot + 1);
            *call = (struct kept_call){0};
            return call;
        }
        atomic_add(&slot->displaced, 1);
    }
    return add_blank(&kept_calls, key, BPF_ANY);
}

static __always_inline void remove_call(const struct call_key *key)
{
    volatile struct call_slot *slot = slot_of(key);
    if (slot && slot_holds(slot, key)) {
        slot->key.thread.task = 0;
        atomic_add(&slot->claims, -1);
        return;
    }
    struct thread_key thread = current_thread();
    if (remove_entry(&kept_calls, key, &thread) && slot)
        atomic_add(&slot->displaced, -1);
}
