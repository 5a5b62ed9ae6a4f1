/* What can be named at a USDT marker. Its arguments are the parameters, $arg1 to $argN, and the
 * variables of the function around it are the locals. */
#pragma once

#include "resolve/marker_search.h"
#include "resolve/site.h"

/* Like site_scope. */
void marker_scope(struct site_resolver *resolver, const struct marker_match *match,
                  struct site *site, struct scope *scope);

MUST_CHECK struct error *marker_argument(const struct evaluation *evaluation,
                                         const struct expr *expr, struct operand *operand);
