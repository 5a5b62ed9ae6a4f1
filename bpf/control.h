/* What xprobe and its BPF programs tell each other outside the ring buffer. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

/* On any architecture. */
enum {
    SMALLEST_PAGE = 4096
};

enum {
    DEEPEST_CGROUP = 32
};

struct namespace_id {
    __u64 device;
    __u64 inode;
};

/* The offsets that lead from a task to its ids. All are 0 if they are not known. */
struct pids_layout {
    __u32 leader; /* in struct task_struct */
    __u32 pid;
    __u32 level; /* in struct pid */
    __u32 numbers;
};

/* The offsets that lead from a task to the ids of its cgroups in one v1 hierarchy. */
struct cgroups_layout {
    __u32 set;    /* in struct task_struct */
    __u32 state;  /* in struct css_set */
    __u32 parent; /* in struct cgroup_subsys_state */
    __u32 cgroup;
    __u32 node; /* in struct cgroup */
    __u32 id;   /* in struct kernfs_node */
};

/* Offsets in struct task_struct. All are 0 if a program cannot load from it. */
struct task_fields {
    __u32 pid;
    __u32 tgid;
    __u32 comm;
};

enum cgroup_test {
    CGROUP_ANY,
    CGROUP_BY_ANCESTORS,
    CGROUP_BY_MAP,
    CGROUP_BY_LAYOUT,
};

/* A hit counts if it passes all the tests that are set. */
struct scope_settings {
    __u64 cgroup_id;
    struct namespace_id namespace; /* a PID namespace */
    __u64 name_states;             /* that the glob of --comm starts in */
    __u32 name_glob;
    __u32 cgroup_test;
    __u32 has_command;
    __u32 has_pids;
    __u32 follows_forks;
    struct pids_layout pids_layout;
    struct cgroups_layout cgroups_layout;
};

/* Fixed before loading, so the verifier removes the branches that a trace does not need. */
struct settings {
    /* xprobe's, in which every pid is given; the inode is 0 for the initial one. */
    struct namespace_id pid_namespace;
    struct scope_settings scope;
    __u64 kernel_address_mask;
    __u64 wake_at_bytes;
    __u64 look_every_bytes; /* a power of two: so much may be sent without a look at the ring */
    __u64 scratch_size;
    __u64 kretprobe_trampoline; /* 0 if it is not known */
    __u64 digest_secret[4];
    __u32 own_pid;
    __u32 has_uretprobes;
    __u32 has_call_slots;
    struct task_fields task_fields;

    /* For $ustack. The registers are indexes of words in struct pt_regs. */
    __u32 code_register;
    __u32 base_registers[3];
    __u32 entry_frame_offset;
    __u32 red_zone;
    __u64 code_mask;
};

enum consumer_state {
    CONSUMER_AWAKE,
    CONSUMER_NAPPING, /* it looks again soon, and is woken only by a ring that fills to the mark */
    CONSUMER_ASLEEP,  /* the next record must wake it */
};

/* Mapped into xprobe's memory, and written from both sides. */
struct control {
    __u32 enabled;
    __u32 consumer_state;
    __s64 target_pid; /* -1 until the COMMAND's process exists */
    __u64 lost_events;
    __u64 unfollowed_tasks;
    __u64 living_tasks;  /* of those that --follow-forks has added */
    __u64 own_namespace; /* xprobe's struct pid_namespace, if the layout of pids is known */
    __u64 own_level;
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
