/* How BPF programs tell src/stacks what the number of a stack stands for. Each is told once, in a
 * ring of its own, before the number is used. */
#pragma once

#include "bpf/control.h"
#include "bpf/unwind.h"

enum {
    STACK_MOST_FRAMES = 127,
    /* Of a stack that is copied, while the ring has plenty of room. */
    STACK_MOST_PAGES = 64,
    /* In progress at one time. */
    STACK_MOST_WALKS = 2048,
};

enum message_kind {
    MESSAGE_PAGE,
    MESSAGE_USER_STACK,
    MESSAGE_KERNEL_STACK,
    MESSAGE_ADDRESS,
};

/* Set in a frame that is the address of an instruction. The others are return addresses. */
#define USER_FRAME_IS_EXACT (1ULL << 63)

struct stack_message {
    __u32 kind;
    __u32 count;
    __u64 number;
    __u64 time_ns;
    __u32 pid;
    __u32 host_pid; /* in the initial namespace */
    __u32 uid;
    __u32 end;
    __u32 page_count;
    __u32 site;   /* these two are of a kernel stack */
    __u64 caller; /* 0 unless it was taken at a function's entry */
    /* With an address: a witness that is no longer where its rule had it, or zeros. */
    __u64 refuted_address;
    __u64 refuted_witness;
    __u64 frames[STACK_MOST_FRAMES];
    /* With END_TO_BE_LEARNED: where the walk stopped. Its pages follow it. */
    struct unwind_state state;
    struct pending_uretprobes pending;
};

struct page_message {
    __u32 kind;
    __u64 number;
    __u64 address;
    __u8 bytes[SMALLEST_PAGE];
};

/* Found by a program, at one of xprobe's own system calls. */
struct user_registers {
    __u64 stack_offset; /* of the kernel stack's address, in struct task_struct */
    __u64 distance;     /* from there to the struct pt_regs */
};
