/* The kernel's reports of forks, execs and executable mappings, through perf. They are what lets
 * an address be named after its process has gone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "live/maps.h"

enum report_kind {
    REPORT_MAPPING,
    REPORT_FORK,
    REPORT_EXEC,
    REPORT_EXIT,
    REPORT_NAMESPACES,
    REPORT_LOSS,
};

/* Of whole processes. Threads are left out. */
struct report {
    enum report_kind kind;
    uint64_t time_ns;
    uint32_t pid;
    uint32_t parent;          /* of a fork */
    uint64_t mount_namespace; /* these two are inodes */
    uint64_t pid_namespace;
    struct code_mapping mapping;
};

/* A zeroed struct can be given to side_band_deinit. */
struct side_band {
    struct side_ring *rings;
    size_t count;
};

/* Of all processes, or else of those that xprobe starts. Each ring is added to `epoll_fd`. */
MUST_CHECK struct error *side_band_init(struct side_band *band, bool of_all, int epoll_fd);
void side_band_deinit(struct side_band *band);

/* Takes those up to `until_ns`, in the order in which they happened. Returns how many there are. */
size_t side_band_take(struct side_band *band, uint64_t until_ns, struct arena *arena,
                      struct report **reports);
