/* An inlined copy runs on into its caller, and has no return to probe. The user is told which calls
 * a return probe therefore leaves out. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"
#include "resolve/instance.h"
#include "spec/point.h"

/* A zeroed struct has none. */
struct inlined_returns {
    struct strings places; /* of the first few */
    size_t count;
};

void inlined_returns_add(struct inlined_returns *inlined, struct arena *arena,
                         const struct image *image, const struct instance *instance);

/* A warning, or an error if the probe has met nothing else. */
MUST_CHECK struct error *inlined_returns_report(const struct inlined_returns *inlined,
                                                const struct point_spec *point,
                                                const struct probe *probe, struct plan *plan);
