/* A kernel function's parameters without DWARF. BTF has prototypes by name, and no addresses or
 * locations, so they serve only at an entry, through the calling convention, and only where the
 * name leaves no doubt about the code. */
#pragma once

#include "resolve/scope.h"

/* Fills in the parameters and the result, or else `scope->doubt`. */
void btf_scope_init(struct scope *scope, const struct instance *instance);

/* `*variable` is NULL if BTF has no such enumerator. */
MUST_CHECK struct error *btf_scope_find_enumerator(const struct scope *scope, const char *name,
                                                   const struct variable **variable);
