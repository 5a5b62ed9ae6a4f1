/* What a call's entry keeps for its return, shared by the BPF routines and by src. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

/* How a call begins, as flags. */
enum arming {
    ARMING_MISSED = 1,  /* the kernel's return probe will not fire */
    ARMING_CHAINED = 2, /* it may be a tail call, in a frame that already has a return pending */
    ARMING_RESUMED = 4, /* it may be no call, but a jump that call_jumps has announced */
};

enum call_state {
    CALL_RUNNING,
    CALL_JUMPING,
    CALL_MISSED, /* and counted */
};

enum {
    /* MAX_URETPROBE_DEPTH in the kernel. */
    MOST_PENDING_URETPROBES = 64
};

struct kept_call {
    __u32 chained; /* in a frame's first call: how many later ones are pending there */
    __u32 state;
    /* A struct record. Its time is that of the entry, and from the return on the duration. */
    __u64 record[];
};
