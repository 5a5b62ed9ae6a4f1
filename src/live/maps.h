/* The code that a process has mapped, from /proc/PID/maps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct code_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t device;
    uint64_t inode; /* 0 unless it is of a file */
    const char *path;
};

struct code_mappings {
    struct code_mapping *items;
    size_t count;
};

/* Cuts `text` into its lines. */
struct code_mappings maps_parse(struct arena *arena, char *text);
/* None if they cannot be read. */
struct code_mappings maps_read(struct arena *arena, pid_t pid);

/* Whether a mapping of the file would show `inode`. For one that an overlay has copied up, that is
 * not what stat says before Linux 6.8. `found` may be an O_PATH descriptor. */
bool maps_would_show(int found, uint64_t inode);

/* A path that leads to the mapping's very file, even if that has been deleted. It needs root. */
NEVER_NULL const char *maps_file_link(struct arena *arena, pid_t pid,
                                      const struct code_mapping *mapping);
