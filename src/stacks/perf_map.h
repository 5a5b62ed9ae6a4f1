/* /tmp/perf-PID.map, in which a JIT compiler names its code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"
#include "image/symbols.h"

/* Where a process would write it, in its own namespaces. */
struct perf_map_place {
    int folder; /* -1 until it is known */
    uint32_t pid;
    uid_t owner;
};

struct perf_map {
    const char *path;
    int fd;
    /* The rest belongs to whoever calls perf_map_find. */
    off_t read;
    struct symbol *entries; /* in the file's order */
    size_t count;
};

/* Does nothing if it is known, or if the process is gone. */
void perf_map_locate(struct perf_map_place *place, uint32_t pid);
/* For a process that is gone, and was in xprobe's own namespaces. Any owner will do. */
void perf_map_locate_here(struct perf_map_place *place, uint32_t pid);

/* NULL unless there is a regular file that belongs to the process's user or to root. The caller
 * closes its `fd`. */
struct perf_map *perf_map_open(const struct perf_map_place *place, struct arena *arena);

/* The last entry that covers `address`, or NULL. It reads what has been added to the file. */
const struct symbol *perf_map_find(struct perf_map *map, struct arena *arena, uint64_t address);
