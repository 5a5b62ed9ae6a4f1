/* The built-in variables that take more than one call of a helper. Each routine returns its number;
 * pid_number, which can fail, returns an enum value_status then, negated. */
#pragma once

#include "bpf/built_ins.h"
#include "bpf/memory.bpf.h"

/* MAX_PID_NS_LEVEL in the kernel. */
enum {
    DEEPEST_PID_NAMESPACE = 32
};

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __type(key, __u32);
    __type(value, struct site_names);
    __uint(max_entries, 1); /* raised before loading when a probe has $event or $func */
} site_names SEC(".maps");

ROUTINE long current_pid(void)
{
    return current_ids().tgid;
}

ROUTINE long current_tid(void)
{
    return current_ids().pid;
}

ROUTINE long target_pid(void)
{
    return control.target_pid;
}

/* Linux 6.1 leaves the bytes behind the NUL as they were. */
ROUTINE __u64 comm_word(__u64 is_second)
{
    __u64 words[RECORD_COMM_SIZE / sizeof(__u64)] = {0};
    bpf_get_current_comm(words, sizeof words);
    __u64 first = words[0];
    __u64 second = words[1];
    /* Keeps clang from indexing the stack with a variable. */
    asm volatile("" : "+r"(first), "+r"(second));
    return is_second ? second : first;
}

ROUTINE long site_name(__u32 site, __u64 of_function)
{
    const struct site_names *names = bpf_map_lookup_elem(&site_names, &site);
    if (!names)
        return 0;
    return of_function ? names->function : names->event;
}

/* What the struct pid at `pid` is in xprobe's PID namespace: 0 if it has no number there. */
ROUTINE long pid_number(__u64 pid, __u64 packed_layout)
{
    union pid_layout layout = {.packed = packed_layout};
    __u32 deepest = 0;
    long status = load(&deepest, sizeof deepest, pid + layout.level, ACCESS_BY_ADDRESS);
    for (__u32 level = 0; status == STATUS_OK; level++) {
        struct id_in_namespace id;
        __u32 inode = 0;
        if (level > DEEPEST_PID_NAMESPACE || level > deepest)
            return 0;
        if (bpf_probe_read_kernel(&id, sizeof id, (void *)pid + layout.numbers + level * sizeof id))
            return -STATUS_BAD_ADDRESS;
        if (settings.pid_namespace.inode)
            bpf_probe_read_kernel(&inode, sizeof inode, (void *)id.namespace + layout.inode);
        if (inode == settings.pid_namespace.inode)
            return (__u32)id.number;
    }
    return -status;
}
