/* /tmp/perf-PID.map, in which a JIT compiler names its code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/buffer.h"

/* Where a process would write it, in its own namespaces. */
struct perf_map_place {
    int folder; /* -1 until it is known */
    uint32_t pid;
    uid_t owner;
};

struct perf_map {
    const char *path;
    uint64_t abandoned_ns; /* when its process was forgotten, or 0 */
    /* The rest belongs to the thread that names frames. */
    int fd; /* -1 once it is closed */
    off_t read;
    struct buffer entries; /* in the file's order */
    size_t count;          /* of all that were read, so it only rises */
};

/* Does nothing if it is known, or if the process is gone. */
void perf_map_locate(struct perf_map_place *place, uint32_t pid);
/* For a process that is gone, and was in xprobe's own namespaces. */
void perf_map_locate_here(struct perf_map_place *place, uint32_t pid, uid_t owner);

/* NULL unless there is a regular file that belongs to the process's user or to root. */
struct perf_map *perf_map_open(const struct perf_map_place *place, struct arena *arena);
void perf_map_close(struct perf_map *map);

/* Reads what has been added to the file, or all of it if it has been written anew. */
void perf_map_update(struct perf_map *map);
/* Finds the last entry that covers `address`, among those from `first` on. */
bool perf_map_find(struct perf_map *map, size_t first, uint64_t address, uint64_t *start,
                   struct buffer *name);
