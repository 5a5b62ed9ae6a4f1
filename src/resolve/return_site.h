/* Chooses how a function's returns are caught. A uretprobe puts a false return address on the
 * stack, which breaks whatever unwinds through it, switches away from it or reads it. Unless that
 * is ruled out, the instructions that leave the function are probed instead. */
#pragma once

#include "plan/plan.h"
#include "resolve/instance.h"
#include "resolve/return_hazards.h"

/* For one probe's sites in one image. */
struct return_resolver {
    struct image *image;
    struct plan *plan;
    bool seccomp_is_hazard;   /* to any uretprobe */
    struct file_hazards file; /* zeroed until a site needs it */
    bool has_sought_unseen;
    const char *unseen_hazard;
};

/* For a site that is resolved and `at_return`. Gives why it cannot be traced, or NULL. */
const char *return_site_settle(struct return_resolver *resolver, const struct instance *instance,
                               struct site *site);
