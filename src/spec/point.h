/* The first word of a probe: the optional event name, and the place to probe. */
#pragma once

#include "spec/cursor.h"

struct point_spec {
    const char *group; /* NULL unless it was given, as is the event */
    const char *event;
    const char *function;
    struct span span;
};

MUST_CHECK struct error *point_parse(struct cursor *cursor, struct point_spec *point);
