/* From a parsed probe and the tracepoints that it matched to a probe in the plan. */
#pragma once

#include "image/field_type.h"
#include "resolve/resolve.h"
#include "resolve/tracepoint_search.h"

/* The request's image needs only an architecture. The plan points into the search's arena. */
MUST_CHECK struct error *resolve_tracepoints(const struct resolve_request *request,
                                             const struct tracepoint_search *search,
                                             const struct kernel_opener *kernel, struct plan *plan);

/* Without a probe, an event or values. */
struct site tracepoint_site(const struct tracepoint_match *match, const struct object *object,
                            struct arena *arena);
