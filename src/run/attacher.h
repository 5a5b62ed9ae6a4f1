/* What the ways of attaching share. Each of them attaches a point's entry before its return: the
 * newer probe runs first, so the entry's program can see whether a kretprobe took the call. */
#pragma once

#include <stdatomic.h>

#include "image/kallsyms.h"
#include "run/links.h"
#include "run/programs.h"
#include "run/scope_maps.h"

struct attacher {
    const struct features *features;
    struct programs *programs;
    struct links *links;
    enum attach_way way;             /* that the user asked for */
    const struct kallsyms *kallsyms; /* the running kernel's, if they have been read */
    const struct kernel_scope *scope;
    atomic_size_t *sites_done;
};

static inline bool attacher_may_use_kprobes(const struct attacher *attacher)
{
    return attacher->features->kprobe_source >= 0 &&
           (attacher->way == WAY_AUTO || attacher->way == WAY_PERF);
}

/* Attaches one of a point's two programs. `*link` is a descriptor, or a negative errno. */
typedef struct error *half_attacher(struct attacher *attacher, const struct point *point,
                                    bool at_return, const void *details, int *link);

/* Attaches both programs or neither. `*refusal` is 0, or the errno. Fails once a signal asks xprobe
 * to stop. */
MUST_CHECK struct error *attacher_attach(struct attacher *attacher, const struct point *point,
                                         half_attacher *attach_half, const void *details,
                                         enum link_kind kind, int *refusal);

void attacher_set_way(struct attacher *attacher, struct point *point, enum attach_way way);

/* The processes that the point's uprobe can be kept to; none if it has to be everyone's. */
struct pids attacher_processes(const struct attacher *attacher, const struct point *point);

/* Where the kernel finds the very file that was resolved. */
const char *attacher_file_path(struct arena *arena, const struct object *object);
