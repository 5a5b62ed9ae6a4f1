/* What all the routines share. A routine is a function that no program in this object calls:
 * src/emit copies it into each generated program that needs it. */
#pragma once

#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

#include "bpf/control.h"

#define ROUTINE __attribute__((noinline, used))

const volatile struct settings settings = {0};
volatile struct control control = {0};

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
