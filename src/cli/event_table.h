/* The probe events in tracefs, for -a, -d and -l: choosing them by name, and printing them with the
 * points that they stand for. */
#pragma once

#include "cli/job.h"
#include "run/tracefs_events.h"
#include "spec/definition_line.h"

struct event_lines {
    struct definition_line *items;
    size_t count;
};

static inline enum object_kind event_line_kind(const struct definition_line *line)
{
    return line->path ? OBJECT_PROGRAM : OBJECT_KERNEL;
}

void event_lines_add(struct event_lines *lines, struct arena *arena, enum object_kind kind,
                     const char *text);

/* Those that `filter` accepts; with NULL, all. */
MUST_CHECK struct error *event_lines_read(const struct tracefs_events *events,
                                          const struct filter *filter, struct event_lines *lines);

/* To the job's output. Text has a row for each point of an event, and JSON one for each site. */
MUST_CHECK struct error *event_lines_print(struct job *job, const struct event_lines *lines);
