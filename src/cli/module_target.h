/* Opens a kernel module as a target: from its .ko file, linked where the running kernel put it if
 * probes will be attached, or else from kallsyms. */
#pragma once

#include "cli/targets.h"

/* `name` is a module's, or the path of its file. */
MUST_CHECK struct error *targets_module(struct targets *targets, const char *name,
                                        struct target **target);
/* The same for one of many: it downloads nothing. */
MUST_CHECK struct error *targets_module_at_hand(struct targets *targets, const char *name,
                                                struct target **target);
