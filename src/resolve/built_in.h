/* The built-in variables that describe a hit's task and site: $pid, $comm, $task, $func and so on.
 */
#pragma once

#include "base/table.h"
#include "resolve/operand.h"

/* What all of a plan's probes share. Only the first two need to be set. */
struct built_in_state {
    bool has_target;
    bool in_pid_namespace;       /* xprobe is, in another than the initial one */
    struct table kernel_structs; /* those that have been looked up */
    struct table numbers;        /* of $event and $func, by name */
    struct strings names;        /* and the other way round */
    struct mark *latest_mark;
    struct mark **marks;
    size_t mark_count;
};

MUST_CHECK struct error *built_in_operand(const struct evaluation *evaluation,
                                          const struct expr *expr, struct operand *operand);
const struct fetch *built_in_pid(const struct evaluation *evaluation);
