/* Finds the tracepoints that a point names, in a tracefs or a copy of one. A system call goes by
 * its plain name, unless the point spells out sys_enter_ or sys_exit_. */
#pragma once

#include "image/event_format.h"
#include "plan/plan.h"
#include "spec/point.h"

struct tracepoint_match {
    const char *name; /* of a system call, the plain one if that is how it was asked for */
    struct tracepoint tracepoint;
    struct event_format format;
    bool enters_syscall;
    /* For %return. */
    struct tracepoint exit;
    struct event_format exit_format;
};

/* The caller sets the first four. */
struct tracepoint_search {
    const struct point_spec *point;
    const char *tracefs;
    uint64_t most_sites; /* 0 for no limit */
    struct arena *arena;

    struct tracepoint_match *found; /* at least one */
    size_t count;
};

MUST_CHECK struct error *tracepoints_find(struct tracepoint_search *search);
/* For markers too. */
NEVER_NULL MUST_CHECK struct error *tracepoints_too_many(const struct point_spec *point,
                                                         uint64_t most_sites);

/* Every GROUP:NAME that can be probed, sorted, with each system call once, by its plain name. */
MUST_CHECK struct error *tracepoint_names(const char *tracefs, struct arena *arena,
                                          struct strings *names);
