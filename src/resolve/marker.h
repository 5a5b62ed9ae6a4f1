/* From a parsed probe and the USDT markers that it matched to a probe in the plan. */
#pragma once

#include "resolve/marker_search.h"
#include "resolve/resolve.h"

/* The image and the object are those of each finding in turn. `page_size` is the kernel's, or 0
 * if that is not known. The plan points into the search's arena. */
MUST_CHECK struct error *resolve_markers(const struct resolve_request *request,
                                         const struct marker_search *search, uint64_t page_size);

/* The kernel wants all uprobes on one instruction to name the same semaphore. This gives a
 * marker's to the other sites there. */
void markers_share_semaphores(struct plan *plan);
