/* What comes before and after a probe's sites, whatever their kind. */
#pragma once

#include "plan/plan.h"
#include "resolve/outcome.h"
#include "resolve/resolve.h"
#include "spec/spec.h"

/* Adds it to the plan. There is one of `outcomes` for each of its parts. */
struct probe *probe_begin(const struct resolve_request *request, struct plan *plan,
                          const struct object *object, struct arg_outcome **outcomes);

/* Ends a probe whose sites were resolved with the result `error`. A part that failed at some of
 * them becomes a warning, and one that failed at all an error. */
MUST_CHECK struct error *probe_conclude(const struct probe_spec *spec, struct plan *plan,
                                        const struct probe *probe, struct arg_outcome *outcomes,
                                        struct error *error);
