/* Attaches each point in the best way that the kernel accepts for it. A point that it refuses in
 * every way is marked, and the rest go on. */
#pragma once

#include "run/attacher.h"

MUST_CHECK struct error *attach_points(struct attacher *attacher, struct points *points);
