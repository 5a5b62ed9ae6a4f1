/* The names of groups, events and fields in tracefs, made as perf makes them. Whatever a program
 * or the user calls a thing, the result is a C identifier, which cannot end a word or a line. */
#pragma once

#include "plan/plan.h"

/* "probe" for the kernel, else "probe_" and the start of the file's name. */
const char *tracefs_default_group(struct arena *arena, const struct site *site);

/* For a group or an event. A `repeat` above 0 adds _1, _2 and so on. */
const char *tracefs_event_name(struct arena *arena, const char *text, unsigned repeat);

/* For the site's value at `index`; adds the name to `taken`. `type_suffix` may be NULL. */
const char *tracefs_field_name(struct arena *arena, const struct site *site, size_t index,
                               const char *type_suffix, struct strings *taken);
