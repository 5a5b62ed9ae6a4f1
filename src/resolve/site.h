/* Turns one instance of a function into a site: an address, and the probe's values there. */
#pragma once

#include "plan/plan.h"
#include "resolve/instance.h"
#include "resolve/resolve.h"
#include "resolve/scope.h"

/* One name can cover functions with different parameters, so an argument that fails at one site
 * is only marked there. The probe fails if it works at none. */
struct arg_outcome {
    struct error *first_error;
    size_t failures;
    size_t successes;
};

/* What the sites of one probe share. */
struct site_resolver {
    const struct resolve_request *request;
    struct arena *arena;
    struct arg_outcome *outcomes; /* one for each of the probe's args */
    struct table searched_names;
};

MUST_CHECK struct error *site_resolve(struct site_resolver *resolver,
                                      const struct instance *instance, struct site *site);

/* The site, without values, and the variables that a probe on all of them would find there. */
void site_scope(struct site_resolver *resolver, const struct instance *instance, struct site *site,
                struct scope *scope);
