/* Tells at a call's entry whether its return probe is going to fire. The kernel diverts the return
 * to a trampoline, and where it has no room to remember the call, it says nothing. */
#pragma once

#include "bpf/calls.bpf.h"

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __type(key, struct thread_key);
    __type(value, struct pending_uretprobes);
    __uint(max_entries, 1); /* raised before loading when there are uretprobes */
} uretprobe_stacks SEC(".maps");

static __always_inline __u64 *frame_at(struct pending_uretprobes *pending, __u64 index)
{
    /* Or clang would drop the mask, which the verifier needs. */
    asm volatile("" : "+r"(index));
    return &pending->frames[index & (MOST_PENDING_URETPROBES - 1)];
}

static __always_inline __u64 *return_address_at(struct pending_uretprobes *pending, __u64 index)
{
    return frame_at(pending, index) + MOST_PENDING_URETPROBES;
}

static __always_inline bool ends_with(struct pending_uretprobes *pending, __u64 frame)
{
    return pending->count && *frame_at(pending, pending->count - 1) == frame;
}

/* A longjmp has left them. */
static __always_inline void drop_frames_below(struct pending_uretprobes *pending, __u64 frame)
{
    for (int i = 0; i < MOST_PENDING_URETPROBES; i++) {
        if (!pending->count || *frame_at(pending, pending->count - 1) >= frame)
            break;
        pending->count--;
    }
}

/* Runs before the kernel diverts the return. Gives an enum arming. */
ROUTINE long uretprobe_arming(__u64 frame, __u64 return_address)
{
    struct thread_key thread = current_thread();
    struct pending_uretprobes *pending = find_or_add(&uretprobe_stacks, &thread, &thread);
    if (!pending)
        return 0;
    /* The trampoline is at the start of a page. */
    bool is_diverted = return_address % SMALLEST_PAGE == 0;
    if (pending->count >= MOST_PENDING_URETPROBES)
        return ARMING_MISSED | (is_diverted ? ARMING_CHAINED : 0);
    drop_frames_below(pending, is_diverted ? frame : frame + 1);
    long arming = ends_with(pending, frame) ? ARMING_CHAINED : 0;
    *return_address_at(pending, pending->count) =
        arming ? *return_address_at(pending, pending->count - 1) : return_address;
    *frame_at(pending, pending->count++) = frame;
    return arming;
}

ROUTINE long uretprobe_fired(__u64 frame)
{
    struct thread_key thread = current_thread();
    struct pending_uretprobes *pending = bpf_map_lookup_elem(&uretprobe_stacks, &thread);
    if (!pending)
        return 0;
    drop_frames_below(pending, frame);
    if (ends_with(pending, frame))
        pending->count--;
    return 0;
}

/* Runs after the kernel has diverted the return, or failed to. The kernel has no longjmp, so a
 * call that is still kept for this frame has made a tail call. */
ROUTINE long kretprobe_arming(__u64 frame __attribute__((unused)), __u64 return_address)
{
    if (!settings.kretprobe_trampoline)
        return 0;
    return return_address == settings.kretprobe_trampoline ? ARMING_CHAINED : ARMING_MISSED;
}
