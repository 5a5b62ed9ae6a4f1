/* The options that only set a field, whatever comes before or after them: their defaults, and the
 * values that they take. */
#pragma once

#include "cli/options.h"

void settings_init(struct options *options);
MUST_CHECK struct error *settings_apply(struct options *options, struct arena *arena, int option,
                                        const char *value);
