/* Attaches a point through a perf event: a kprobe, a uprobe or a tracepoint. This serves every
 * site and every kernel, so its refusal is final. */
#pragma once

#include "run/attacher.h"

MUST_CHECK struct error *perf_events_attach(struct attacher *attacher, struct point *point);
