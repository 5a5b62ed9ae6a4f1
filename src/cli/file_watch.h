/* Watches the programs and libraries that have probes. A uprobe belongs to an inode: it misses a
 * file that is renamed into its place, and it would break other code that is written into its own.
 * A lease holds such a writer back, and sends SIGIO, until the probes are gone. */
#pragma once

#include "cli/targets.h"

/* A zeroed struct watches nothing. */
struct file_watch {
    struct arena arena;
    struct watched_file *files;
    size_t count;
    int64_t next_look_ns;
};

/* Call it before the probes are attached. It blocks SIGIO. */
void file_watch_init(struct file_watch *watch, const struct targets *targets,
                     const struct plan *plan);
/* Lets the writers go on, so call it after the probes are detached. */
void file_watch_deinit(struct file_watch *watch);

/* Fails if a file has been written to since it was read, or is about to be. */
MUST_CHECK struct error *file_watch_check(const struct file_watch *watch);
/* Warns of each file that has been replaced, and returns whether file_watch_check would fail.
 * Unless `is_last`, it looks only a few times a second. */
bool file_watch_update(struct file_watch *watch, bool is_last);
