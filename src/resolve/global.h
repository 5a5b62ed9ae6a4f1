/* What a name means outside any function: a global, a static of the function's own file, or an
 * enumerator. */
#pragma once

#include "resolve/scope.h"

/* `*variable` is NULL if there is none. With `anywhere`, a global or enumerator need not be
 * declared in the function's unit: compilers leave out the declarations that it does not use. */
MUST_CHECK struct error *global_find(const struct scope *scope, const char *name, struct span span,
                                     bool anywhere, const struct variable **variable);

/* For an enumerator that only other units have. */
NEVER_NULL MUST_CHECK struct error *global_explain_differing(const char *name);

/* For a declaration or definition, or for an enumerator of `enumeration`. */
struct variable global_variable(const struct frame *frame, Dwarf_Die entry, Dwarf_Die enumeration);

/* The variables that the function's unit declares. */
MUST_CHECK struct error *global_list(const struct scope *scope, struct variable **variables,
                                     size_t *count);
