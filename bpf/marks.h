/* What mark() keeps, shared by the BPF routines and by src. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

struct mark_key {
    __u64 index; /* of the probe that sets it */
    __u64 key;   /* a hash, unless it is a single number */
};

/* In place of a mark's time. */
enum {
    MARK_HELD, /* by the one hit that is writing it or reading it */
    MARK_USED, /* and could not be deleted */
};

struct kept_mark {
    struct mark_key key;
    __u64 set_ns;
    /* A struct record. For the hit that has taken it, its time is how long that took. */
    __u64 record[];
};
