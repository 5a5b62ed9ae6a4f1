/* Where the output goes. It never blocks on a reader that has stalled without also watching for
 * a reason to stop, and it writes whole lines, so that a COMMAND's own do not land inside them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

#define SINK_NO_DEADLINE INT64_MAX

/* A zeroed struct can be given to sink_deinit. */
struct sink {
    const char *name;
    int fd;
    bool owns_fd;
    bool may_stall;
    bool reader_gone; /* not an error: `| head` has had enough */
    struct buffer pending;
    uint64_t written;
    char *replaced_path; /* if set, each flush makes that file anew */
};

/* A NULL `path`, or "-", is stdout. */
MUST_CHECK struct error *sink_open(struct sink *sink, const char *path);
/* The same, but a regular file is left as it is, and is replaced at one stroke by each flush. */
MUST_CHECK struct error *sink_open_replacing(struct sink *sink, const char *path);
/* Some file systems report a failed write only here. */
MUST_CHECK struct error *sink_close(struct sink *sink);
void sink_deinit(struct sink *sink);

/* Leaves the rest pending if the reader is not ready when `cancel_fd` is readable, or once the
 * monotonic clock passes `deadline_ns`. `cancel_fd` may be -1. */
MUST_CHECK struct error *sink_flush(struct sink *sink, int cancel_fd, int64_t deadline_ns);

/* For output that is complete in `pending`: writes all of it, and closes. */
MUST_CHECK struct error *sink_finish(struct sink *sink);

/* Under any name, such as /dev/stdout. */
bool sink_is_stdout(const struct sink *sink);
