/* A plan's probes as lines for the kernel's kprobe_events and uprobe_events files, in the format
 * and with the names of perf probe. What tracefs cannot express is refused, never approximated. */
#pragma once

#include "base/error.h"
#include "base/table.h"
#include "emit/tracefs_operand.h"

/* How the user wrote one of a probe's arguments. */
struct tracefs_argument {
    struct span span;
    bool is_list; /* $params or $vars, whose values may be left out */
    bool type_was_chosen;
    const char *type_suffix; /* for the field's name, as in filename_string; may be NULL */
};

struct tracefs_request {
    const struct probe *probe;
    const char *group; /* NULL for perf's default */
    const struct tracefs_argument *arguments;
    struct symbol_namer namer;
};

struct tracefs_definition {
    const struct site *site;
    const char *group;
    const char *event;
    const char *line;
};

/* A zeroed struct with `arena` set is empty. */
struct tracefs_definitions {
    struct arena *arena;
    struct table existing; /* a set of the GROUP/EVENT that the kernel has */
    bool may_rename;       /* an event whose name is among them; else that is an error */

    struct tracefs_definition *items;
    size_t count;
    struct strings warnings;
    struct table events;  /* GROUP/EVENT to the probe and fields that have the name */
    struct table places;  /* a set of GROUP/EVENT PLACE */
    struct table renamed; /* a set of the plan's events that were given a suffix here */
};

/* Adds a line for each site. */
MUST_CHECK struct error *tracefs_define(struct tracefs_definitions *definitions,
                                        const struct tracefs_request *request);
