/* What can be named in Go code: its variables as the source has them, $argN and $retval. */
#pragma once

#include "resolve/operand.h"

/* Whether DWARF's function is written in Go, and so is described even without a parameter. */
bool go_is_compiled(const struct image *image, const struct instance *instance);

/* For a scope in such a function, as it was read by C's rules. */
void go_scope_correct(struct scope *scope, const struct instance *instance);

/* For the scope at a return from `entry`, which has the parameters. Gives it the named results,
 * and replaces `*result`. Does nothing outside Go code. */
void go_add_results(const struct scope *entry, struct scope *scope, struct operand *result);

/* Whether $argN is go_argument's to find. */
bool go_has_arguments(const struct evaluation *evaluation);
MUST_CHECK struct error *go_argument(const struct evaluation *evaluation, const struct expr *expr,
                                     struct place *place);
