/* Opens the files that a view finds, and says what is special about them. */
#pragma once

#include "cli/targets.h"

/* As targets_copies. */
MUST_CHECK struct error *running_targets_open(struct targets *targets, const char *name,
                                              struct target_list *copies);
