/* Attaches each point's program. A point that the kernel refuses is marked, and the rest go on.
 * Everything hangs on descriptors, so even `kill -9` leaves no probe behind. */
#pragma once

#include "run/features.h"
#include "run/points.h"

/* A zeroed struct is empty. */
struct links {
    struct arena arena;
    int *fds;
    bool *is_kprobe;
    size_t count;
};

MUST_CHECK struct error *links_attach(struct links *links, struct points *points,
                                      const struct features *features);
/* False if that goes on in the background. */
bool links_detach(struct links *links);
void links_deinit(struct links *links);

/* Adds the hits that came while another kprobe was being handled. False if the kernel keeps no
 * count. */
bool links_count_nested_hits(const struct links *links, uint64_t *hits);

/* Why the kernel refused `point`, in words. */
const char *point_refusal_text(const struct point *point);
