/* Names a probe's events as perf does: FUNC, FUNC_L12, or for a glob, a file or an address the
 * function that each site is in. A name that an earlier probe has gets _1, _2 and so on. */
#pragma once

#include "base/table.h"
#include "resolve/instance.h"
#include "spec/point.h"

/* For one probe. */
struct event_namer {
    const struct point_spec *point;
    struct table *taken; /* by all probes */
    struct arena *arena;
    struct table given; /* from the name that a site wants to the one that it got */
    const char *latest;
};

NEVER_NULL const char *event_name(struct event_namer *namer, const struct instance *instance);

/* The name of all the sites so far, or the point's text if they have several. */
NEVER_NULL const char *event_name_of_probe(const struct event_namer *namer);
