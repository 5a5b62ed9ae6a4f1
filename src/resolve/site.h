/* Turns one instance of a function into a site: an address, and the probe's values there. */
#pragma once

#include "plan/plan.h"
#include "resolve/instance.h"
#include "resolve/resolve.h"

/* One name can cover functions with different parameters, so an argument that fails at one site
 * is only marked there. The probe fails if it works at none. */
struct arg_outcome {
    struct error *first_error;
    size_t failures;
    size_t successes;
};

/* `outcomes` has one entry for each of the probe's args. */
MUST_CHECK struct error *site_resolve(const struct resolve_request *request, struct arena *arena,
                                      const struct instance *instance, struct arg_outcome *outcomes,
                                      struct site *site);
