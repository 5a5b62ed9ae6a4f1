/* The system calls that load and attach a probe's program. An int is a descriptor, or a
 * negative errno; what that means for the user is for the caller to say. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "emit/assembler.h"

/* Linux 6.6 added it, so libbpf 1.1 and its headers do not know it. */
enum {
    ATTACH_UPROBE_MULTI = 48
};

struct program_flavour {
    enum bpf_prog_type type;
    uint32_t attach_type;
    uint32_t flags;
    /* The function of an fentry program. The descriptor is 0 unless that is in a module. */
    uint32_t btf_id;
    int btf_fd;
};

/* With `log`, the verifier's report is put there. */
int bpf_load_probe(const struct assembler *program, struct program_flavour flavour,
                   struct buffer *log);

int bpf_make_map(enum bpf_map_type type, size_t key_size, size_t value_size, size_t count,
                 uint32_t flags);
/* Runs a raw tracepoint's program, which must return 0. Gives 0, or an errno. */
int bpf_run(int program, const void *arguments, size_t size);
/* Returns once every CPU has passed a memory barrier, or at once if the kernel has no way. */
void fence_all_cpus(void);

/* One more than the highest number that a CPU can have. */
size_t possible_cpus(void);

/* The type number of the "kprobe" or "uprobe" event source; negative if the kernel has none. */
int perf_source_type(const char *name);

struct perf_site {
    const char *target; /* a kernel symbol or a file's path; NULL if `offset` is an address */
    uint64_t offset;
    uint64_t semaphore_offset;
    pid_t pid; /* 0 for every process */
    bool at_return;
};

int perf_open_probe(int source_type, const struct perf_site *site);
int perf_open_tracepoint(uint64_t id);
/* Whether any tool has a uprobe at work there. No other process is touched. */
bool perf_uprobe_is_active(const char *path, uint64_t offset, uint64_t semaphore);
/* Without a cookie, for a kernel that has none. The result keeps the event alive. */
int bpf_attach_perf_event(int program, int event, const uint64_t *cookie);

/* The sites of one link. */
struct multi_sites {
    const char *path;       /* NULL for the kernel */
    const uint64_t *places; /* offsets in the file, or kernel addresses */
    const uint64_t *cookies;
    size_t count;
    const uint64_t *semaphore_offsets; /* may be NULL */
    pid_t pid;                         /* 0 for every process */
    bool at_return;
};

int bpf_attach_multi(int program, const struct multi_sites *sites);

/* How often the kernel did not run it, because a program was under way on that CPU. */
uint64_t bpf_skipped_runs(int program);

/* False on a kernel that does not report them. */
bool bpf_add_kprobe_misses(int link, bool is_multi, uint64_t *misses);
