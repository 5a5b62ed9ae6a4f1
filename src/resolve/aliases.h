/* In `if` and after `=>`, the NAME of one of the probe's values stands for that value. */
#pragma once

#include "resolve/arguments.h"

/* `term`, with each name replaced. Its span stays. */
struct arg_spec aliases_replace(struct arena *arena, const struct arguments *values,
                                struct arg_spec term);
/* The same as one expression, :TYPE and @user included, for a term that has to give a number. */
const struct expr *aliases_replace_in_number(struct arena *arena, const struct arguments *values,
                                             struct arg_spec term);
/* For a key of a mark. `values` may be NULL. */
const struct expr *aliases_replace_in_key(struct arena *arena, const struct arguments *values,
                                          const struct expr *key);
/* With its type and its @user as nodes. */
const struct expr *aliases_one_expression(struct arena *arena, struct arg_spec arg);
