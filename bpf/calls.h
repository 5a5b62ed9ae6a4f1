/* What a call's entry keeps for its return, shared by the BPF routines and by src. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

/* In the number that a site's entry and exits share: its calls belong to goroutines. */
#define PAIRED_BY_GOROUTINE (1ULL << 63)

/* How a call begins, as flags. */
enum arming {
    ARMING_MISSED = 1,  /* the kernel's return probe will not fire */
    ARMING_CHAINED = 2, /* it may be a tail call, in a frame that already has a return pending */
    ARMING_RESUMED = 4, /* it may be no call, but the end of a CALL_JUMPING */
};

/* As flags. 0 is a call that is simply running. */
enum call_state {
    CALL_JUMPING = 1, /* to code whose returns are probed, but that has other callers too */
    CALL_MISSED = 2,  /* it is counted as missed, until it is seen again */
};

enum {
    /* MAX_URETPROBE_DEPTH in the kernel. */
    MOST_PENDING_URETPROBES = 64
};

enum {
    CALL_SLOT_BITS = 10,
    CALL_SLOT_HEADER_SIZE = 56
};

/* Mirrors the kernel's list for one thread, by the rules of kernel/events/uprobes.c. */
struct pending_uretprobes {
    __u64 count;
    __u64 frames[MOST_PENDING_URETPROBES];
    __u64 return_addresses[MOST_PENDING_URETPROBES];
};

/* The first members of Go's runtime.g. */
struct go_stack {
    __u64 low;
    __u64 high;
};

struct kept_call {
    __u32 chained; /* in a frame's first call: how many later ones are pending there */
    __u32 state;
    struct go_stack stack; /* a goroutine's, at the entry; else empty */
    __u64 stack_moved_by;  /* from the return on */
    /* A struct record. Its time is that of the entry, and from the return on the duration. */
    __u64 record[];
};
