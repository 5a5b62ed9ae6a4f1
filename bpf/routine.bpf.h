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

/* From clang 20 on, __sync_fetch_and_add gives the instruction that also fetches. Linux knows that
 * only from 5.12, and later still on arm64 and ppc64le. */
static __always_inline void atomic_add(volatile __u64 *counter, __s64 amount)
{
    asm volatile("lock *(u64 *)(%0 + 0) += %1" : : "r"(counter), "r"(amount) : "memory");
}

/* An index of so many bits, on which all of the number's bits bear. */
static __always_inline __u64 scatter(__u64 number, unsigned bits)
{
    return number * 0x9e3779b97f4a7c15 >> (64 - bits);
}

/* Only if settings.task_fields are known. A load is far cheaper than a helper that makes it. */
static __always_inline const void *task_field(__u32 offset)
{
    return (const char *)bpf_get_current_task_btf() + offset;
}

/* In the initial PID namespace. */
static __always_inline __u32 current_process(void)
{
    return settings.task_fields.comm ? *(const __u32 *)task_field(settings.task_fields.tgid)
                                     : bpf_get_current_pid_tgid() >> 32;
}

/* 0 if it cannot be read. */
static __always_inline __u64 kernel_word(__u64 address, __u64 index)
{
    __u64 word;
    bpf_probe_read_kernel(&word, sizeof word, (void *)(address + index * sizeof word));
    return word;
}

/* The kernel's struct upid. */
struct id_in_namespace {
    __s32 number;
    __u64 namespace;
};

/* Of the struct pid at `pid`, which may have no such level. */
static __always_inline struct id_in_namespace id_at_own_level(__u64 pid)
{
    struct id_in_namespace id;
    bpf_probe_read_kernel(&id, sizeof id,
                          (void *)pid + settings.scope.pids_layout.numbers +
                              control.own_level * sizeof id);
    return id;
}

static __always_inline struct bpf_pidns_info ids_from_task(void)
{
    const volatile struct pids_layout *layout = &settings.scope.pids_layout;
    __u64 task = bpf_get_current_task();
    __u64 thread = kernel_word(task + layout->pid, 0);
    struct id_in_namespace id = id_at_own_level(thread);
    if ((__u32)kernel_word(thread + layout->level, 0) < control.own_level ||
        id.namespace != control.own_namespace)
        return (struct bpf_pidns_info){0};
    __u64 leader = kernel_word(kernel_word(task + layout->leader, 0) + layout->pid, 0);
    return (struct bpf_pidns_info){.pid = id.number, .tgid = id_at_own_level(leader).number};
}

/* The current process and thread as xprobe's `ps` shows them; both 0 if it does not. */
static __always_inline struct bpf_pidns_info current_ids(void)
{
    struct bpf_pidns_info ids = {0};
    if (settings.pid_namespace.inode) {
        /* The helper fails in a namespace below xprobe's too. */
        if (bpf_get_ns_current_pid_tgid(settings.pid_namespace.device, settings.pid_namespace.inode,
                                        &ids, sizeof ids) &&
            settings.scope.pids_layout.numbers)
            return ids_from_task();
        return ids;
    }
    if (settings.task_fields.comm) {
        const char *task = task_field(0);
        ids.pid = *(const __u32 *)(task + settings.task_fields.pid);
        ids.tgid = *(const __u32 *)(task + settings.task_fields.tgid);
        return ids;
    }
    __u64 both = bpf_get_current_pid_tgid();
    ids.pid = (__u32)both;
    ids.tgid = both >> 32;
    return ids;
}
