/* What the ways of attaching share. Each of them attaches a point's return before its entry: the
 * newer probe runs first, so the entry's program still sees the real return address. */
#pragma once

#include "run/links.h"
#include "run/programs.h"

struct attacher {
    const struct features *features;
    struct programs *programs;
    struct links *links;
};

/* Attaches one of a point's two programs. `*link` is a descriptor, or a negative errno. */
typedef struct error *half_attacher(struct attacher *attacher, const struct point *point,
                                    bool at_return, const void *details, int *link);

/* Attaches both programs or neither. `*refusal` is 0, or the errno. */
MUST_CHECK struct error *attacher_attach(struct attacher *attacher, const struct point *point,
                                         half_attacher *attach_half, const void *details,
                                         enum link_kind kind, int *refusal);

/* Fails once a signal asks xprobe to stop. */
MUST_CHECK struct error *attacher_check_interruption(void);

/* Where the kernel finds the very file that was resolved. */
const char *attacher_file_path(struct arena *arena, const struct object *object);
