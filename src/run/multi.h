/* Attaches many points of one file with few links: uprobe_multi, or kprobe_multi for functions of
 * the kernel. Points that get the same programs share a link. */
#pragma once

#include "run/attacher.h"

struct multi_member {
    struct point *point;
    uint64_t place;  /* its offset in the file, or its run-time address in the kernel */
    int programs[2]; /* set here: for the entry, and for the return or else -1 */
};

/* Reorders `members`. The points that the kernel refuses stay pending, except for uprobes. */
MUST_CHECK struct error *multi_attach(struct attacher *attacher, struct multi_member *members,
                                      size_t count);
