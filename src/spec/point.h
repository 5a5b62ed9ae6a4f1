/* Parses the first word of a probe: the optional event name, and the place to probe. */
#pragma once

#include "spec/cursor.h"
#include "spec/spec.h"

/* Sets `probe->event` and `probe->point`. */
MUST_CHECK struct error *point_parse(struct cursor *cursor, struct probe_spec *probe);
