/* Tells the user which sites could not be attached: one line for each probe and cause. */
#pragma once

#include "base/error.h"
#include "run/points.h"

/* Adds to `warnings`, naming a few sites of each kind unless `names_all`. Fails if a probe has no
 * site left. */
MUST_CHECK struct error *untraced_report(const struct points *points, const struct plan *plan,
                                         bool names_all, struct arena *arena,
                                         struct strings *warnings);
