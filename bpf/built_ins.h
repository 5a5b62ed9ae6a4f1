/* What the routines behind the built-in variables are told, shared with src. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

/* Where the running kernel keeps a task's id in each PID namespace. It travels as one number. */
union pid_layout {
    struct {
        __u16 level;   /* in struct pid */
        __u16 numbers; /* likewise */
        __u32 inode;   /* in struct pid_namespace */
    };
    __u64 packed;
};

/* For $event and $func: sites with the same name have the same number. */
struct site_names {
    __u32 event;
    __u32 function;
};
