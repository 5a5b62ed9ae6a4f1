/* The kernel's kprobe_events and uprobe_events files, which every tool on the machine shares.
 * They are only ever appended to: opening one to overwrite it would delete all of its events. */
#pragma once

#include "base/error.h"
#include "plan/plan.h"

struct tracefs_events {
    struct arena *arena;
    const char *folder;
    int lock_fd; /* negative until the lock is held */
};

MUST_CHECK struct error *tracefs_events_open(struct tracefs_events *events, struct arena *arena);
void tracefs_events_close(struct tracefs_events *events);

/* Until it is closed, no other xprobe changes an event. */
MUST_CHECK struct error *tracefs_events_lock(struct tracefs_events *events);

/* The lines of one file. A kernel without that kind of probe has none. */
MUST_CHECK struct error *tracefs_events_read(const struct tracefs_events *events,
                                             enum object_kind kind, struct strings *lines);
/* GROUP/EVENT for every event of any kind, tracepoints included. */
MUST_CHECK struct error *tracefs_events_names(const struct tracefs_events *events,
                                              struct strings *names);

/* `*refusal` is the errno with which the kernel refused the line, or 0. */
MUST_CHECK struct error *tracefs_events_write(const struct tracefs_events *events,
                                              enum object_kind kind, const char *line,
                                              int *refusal);
/* Whether ftrace has the event, in any of its instances. perf's use does not show. */
bool tracefs_events_is_enabled(const struct tracefs_events *events, const char *group,
                               const char *event);
NEVER_NULL MUST_CHECK struct error *tracefs_events_in_use(const struct tracefs_events *events,
                                                          const char *group, const char *event);
/* Removes the event, with all of its sites. Most kernels check only at the last one that it is not
 * in use. */
MUST_CHECK struct error *tracefs_events_remove(const struct tracefs_events *events,
                                               enum object_kind kind, const char *group,
                                               const char *event);

/* What the kernel last logged about `line`, and the index in it that it blamed. Or NULL. */
const char *tracefs_events_complaint(const struct tracefs_events *events, const char *line,
                                     size_t *index);
