/* Decides which file a probe's point is in. */
#pragma once

#include "cli/options.h"
#include "cli/targets.h"
#include "resolve/passage.h"
#include "resolve/resolve.h"

/* The caller sets `search.point`, and any of `search.no_inlines`, `search.most_sites` and
 * `wants_source`. The rest is the result. */
struct lookup {
    struct point_search search; /* has found at least one instance */
    bool wants_source;          /* then `passages` are found instead */
    struct passages passages;
    struct target *target;
    struct findings findings; /* the first is that of `search` and `target` */
};

MUST_CHECK struct error *lookup_point(struct targets *targets, struct target_option option,
                                      struct lookup *lookup);

/* Searches `lookup->target` alone. Its not having the point is no error. */
MUST_CHECK struct error *lookup_search(struct targets *targets, struct lookup *lookup);
void lookup_add_finding(struct targets *targets, struct lookup *lookup, struct target *target,
                        struct instances instances);
