/* What -L, -V and -F share. They use a job for its files and its output, and make no plan. */
#pragma once

#include "cli/job.h"
#include "cli/lookup.h"

/* Like spec_parse, but refuses values after the point. `option` is for that message. */
MUST_CHECK struct error *looking_parse_point(struct arena *arena, const char *option,
                                             const char *text, struct probe_spec *spec);

/* Writes `text` where the options say. */
MUST_CHECK struct error *looking_finish(struct job *job, struct buffer *text);
