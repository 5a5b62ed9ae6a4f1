/* Decides whether %PROVIDER:NAME is a program's USDT marker or one of the kernel's tracepoints, and
 * lists markers for -F. */
#pragma once

#include "base/buffer.h"
#include "cli/options.h"
#include "cli/targets.h"
#include "resolve/marker_search.h"

struct job;

/* `search` has no findings if the point is left to the kernel. */
MUST_CHECK struct error *markers_lookup(struct job *job, struct target_option option,
                                        const struct point_spec *point,
                                        struct marker_search *search);

/* Takes the error of a point that was left to the kernel. Returns a better one if the point was
 * more likely meant for the COMMAND or for one of its libraries. */
NEVER_NULL MUST_CHECK struct error *markers_explain_instead(struct targets *targets,
                                                            struct target_option option,
                                                            const struct point_spec *point,
                                                            struct error *kernel_error);

/* Adds those that pass the filter. `*is_complete` is false if the kernel should have its turn. */
MUST_CHECK struct error *markers_list(struct job *job, struct target_option option,
                                      struct buffer *out, bool *is_complete);
