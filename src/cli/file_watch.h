/* Watches the programs and libraries that have probes. A uprobe belongs to an inode: it misses a
 * file that is renamed into its place, and it would break other code that is written into its own.
 * A lease holds such a writer back until the probes are gone. */
#pragma once

#include "cli/targets.h"

/* A zeroed struct watches nothing. */
struct file_watch {
    struct arena arena;
    struct watched_file *files;
    size_t count;
    int64_t next_look_ns;
    struct error *write; /* the first that a look has seen; the file may seem whole again later */
};

/* Call it before the probes are attached. It blocks SIGIO, which a lease sends. */
void file_watch_init(struct file_watch *watch, const struct targets *targets,
                     const struct plan *plan);
/* Lets the writers go on, so call it after the probes are detached and the stacks are named. */
void file_watch_release(struct file_watch *watch);
void file_watch_deinit(struct file_watch *watch);

/* Fails if a file has been written to since it was read, or is about to be. */
MUST_CHECK struct error *file_watch_check(const struct file_watch *watch);
/* Warns once of each file that has been replaced. */
void file_watch_report(struct file_watch *watch);
/* Does both if a look is due, and returns whether any look has seen a write. */
bool file_watch_update(struct file_watch *watch);
/* Takes a last look, and hands over the write that any look has seen. */
MUST_CHECK struct error *file_watch_finish(struct file_watch *watch);
/* No wait may go on past this time. INT64_MAX if there is nothing to look for. */
int64_t file_watch_due_ns(const struct file_watch *watch);
