/* Decides which file a probe's function is in, and explains it when it is in none. */
#pragma once

#include "cli/options.h"
#include "cli/targets.h"
#include "resolve/instance.h"
#include "spec/spec.h"

struct lookup {
    struct target *target;
    struct instances instances; /* at least one */
};

/* `command_path` is NULL without a COMMAND. */
MUST_CHECK struct error *lookup_function(struct targets *targets, const struct point_spec *point,
                                         struct target_option option, const char *command_path,
                                         struct lookup *lookup);
