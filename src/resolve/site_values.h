/* What a probe reads at one site: its values or its keys, its filter and its operands. */
#pragma once

#include "resolve/site.h"

/* It may be called again for the same site. The arguments are those of site_resolve_values. */
MUST_CHECK struct error *site_values_resolve(const struct site_resolver *resolver,
                                             const struct instance *instance,
                                             const struct scope *scope,
                                             const struct operand *result, struct site *site);
MUST_CHECK struct error *site_values_lay_out(const struct site_resolver *resolver,
                                             struct site *site);
