/* What stands for a key of any length in a map. Shared by the BPF routines and by src. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

struct digest {
    __u64 low;
    __u64 high;
};
