/* Finds the file that a line of tracefs is about, and the point in it. */
#pragma once

#include "base/table.h"
#include "cli/targets.h"
#include "resolve/describe.h"
#include "spec/definition_line.h"

/* A zeroed struct with `targets` set is ready. */
struct event_placer {
    struct targets *targets;
    struct table unreadable; /* a set of the files that were warned about */
};

/* Without a point if the file cannot be read, which gets a warning, or lacks the place. */
struct description event_place(struct event_placer *placer, const struct definition_line *line);
