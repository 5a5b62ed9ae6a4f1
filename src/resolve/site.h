/* Turns one instance of a function into a site: an address, and the probe's values there. */
#pragma once

#include "plan/plan.h"
#include "resolve/instance.h"
#include "resolve/operand.h"
#include "resolve/outcome.h"
#include "resolve/resolve.h"

/* What the sites of one probe share. */
struct site_resolver {
    const struct resolve_request *request;
    struct arena *arena;
    struct arg_outcome *outcomes; /* one for each of the probe's parts */
    struct table searched_names;
};

MUST_CHECK struct error *site_resolve(struct site_resolver *resolver,
                                      const struct instance *instance, struct site *site);

/* Gives a site its values and their layout. For one that is `at_return`, `scope` is that of the
 * entry and `result` is $retval; for any other, `result` is NULL. */
MUST_CHECK struct error *site_resolve_values(const struct site_resolver *resolver,
                                             const struct instance *instance,
                                             const struct scope *scope,
                                             const struct operand *result, struct site *site);

/* The site, without values, and the variables that a probe on all of them would find there. */
void site_scope(struct site_resolver *resolver, const struct instance *instance, struct site *site,
                struct scope *scope);
