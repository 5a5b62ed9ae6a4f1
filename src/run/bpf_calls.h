/* The system calls that load and attach a probe's program. An int is a descriptor, or a
 * negative errno; what that means for the user is for the caller to say. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "emit/assembler.h"

struct program_flavour {
    bool may_sleep;
    bool for_uprobe_multi;
};

/* With `log`, the verifier's report is put there. */
int bpf_load_probe(const struct assembler *program, struct program_flavour flavour,
                   struct buffer *log);

/* The type number of the "kprobe" or "uprobe" event source; negative if the kernel has none. */
int perf_source_type(const char *name);

/* `target` is a kernel symbol or the path of a file, and `offset` counts from it. */
int bpf_attach_perf_probe(int program, int source_type, const char *target, uint64_t offset,
                          uint64_t cookie);

int bpf_attach_uprobe_multi(int program, const char *path, const uint64_t *offsets,
                            const uint64_t *cookies, size_t count);

/* False on a kernel that does not report them. */
bool bpf_add_kprobe_misses(int link, uint64_t *misses);
