/* The variables and enumerators that namespaces, classes and modules enclose. */
#pragma once

#include "resolve/scope.h"

/* Looks from the function's own class or namespace outwards. `*variable` is NULL if there is none.
 */
MUST_CHECK struct error *enclosed_find(const struct scope *scope, const char *name,
                                       const struct variable **variable);

/* For a name that nothing in scope has: the one thing that it can be the end of. A bare name stands
 * only for an enumerator so. Anything else that ends in it is put in `others`. */
MUST_CHECK struct error *enclosed_find_by_end(const struct scope *scope, const char *name,
                                              const struct variable **variable,
                                              struct strings *others);
