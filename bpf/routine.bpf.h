/* What all the routines share. A routine is a function that no program in this object calls:
 * src/emit copies it into each generated program that needs it. The verifier checks it anew at each
 * call, and a loop in it at each turn. */
#pragma once

#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

#include "bpf/control.h"

#define ROUTINE __attribute__((noinline, used)) __hidden

/* The body of a routine's long loop, which the verifier checks only once. On Linux 5.10 it can take
 * only numbers. Being weak keeps clang from leaving out an argument. */
#define STEP __attribute__((noinline, weak))

/* The kernel wants a name and a type for each function of a program, and so for the first. */
ROUTINE long xprobe(void)
{
    return 0;
}

const volatile struct settings settings = {0};
volatile struct control control = {0};

/* The same number, but neither clang nor the verifier knows anything about it, not even that it is
 * a pointer. Paths that differed only in what the verifier knew then meet again. */
static __always_inline __u64 opaque(__u64 number)
{
    asm volatile("%0 = -%0; %0 = -%0" : "+r"(number));
    return number;
}

/* 0 if it cannot be read. */
static __always_inline __u64 kernel_word(__u64 address, __u64 index)
{
    __u64 word;
    bpf_probe_read_kernel(&word, sizeof word, (void *)(address + index * sizeof word));
    return word;
}

/* The current process and thread as xprobe's `ps` shows them; both 0 in another namespace. */
static __always_inline struct bpf_pidns_info current_ids(void)
{
    struct bpf_pidns_info ids = {0};
    if (settings.pid_namespace_inode) {
        bpf_get_ns_current_pid_tgid(settings.pid_namespace_device, settings.pid_namespace_inode,
                                    &ids, sizeof ids);
        return ids;
    }
    __u64 both = bpf_get_current_pid_tgid();
    ids.pid = (__u32)both;
    ids.tgid = both >> 32;
    return ids;
}
