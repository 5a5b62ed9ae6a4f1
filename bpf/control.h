/* What xprobe and its BPF programs tell each other outside the ring buffer. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

/* On any architecture. */
enum {
    SMALLEST_PAGE = 4096
};

/* Fixed before loading, so the verifier removes the branches that a trace does not need. */
struct settings {
    /* xprobe's PID namespace, in which every pid is given; the inode is 0 for the initial one. */
    __u64 pid_namespace_device;
    __u64 pid_namespace_inode;
    __u64 kernel_address_mask;
    __u64 wake_at_bytes;
    __u64 scratch_size;
    __u64 kretprobe_trampoline; /* 0 if it is not known */
    __u64 digest_secret[4];
    __u32 own_pid;
    __u32 command_only;
    __u32 has_uretprobes;

    /* For $ustack. The registers are indexes of words in struct pt_regs. */
    __u32 code_register;
    __u32 base_registers[3];
    __u32 entry_frame_offset;
    __u32 red_zone;
    __u64 code_mask;
};

/* Mapped into xprobe's memory, and written from both sides. */
struct control {
    __u32 enabled;
    __u32 consumer_asleep;
    __s64 target_pid; /* -1 until the COMMAND's process exists */
    __u64 lost_events;
    __u64 unfollowed_tasks;
    __u64 missed_returns;
    __u64 unreadable_filters;
    __u64 unreadable_mark_keys;
    __u64 open_marks; /* set and not used */
};

/* Whose hits a probe takes. Each is narrower than the one before. */
enum reach {
    REACH_ANY_TASK,
    REACH_ALL_BUT_XPROBE,
    REACH_SCOPE,
};
