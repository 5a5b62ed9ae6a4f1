/* The variables and functions that a kernel module can name, but that lie outside it: in the
 * kernel itself, or in another loaded module. */
#pragma once

#include "resolve/scope.h"

/* NULL if there is no single such symbol, or if the frame is not in a module. */
const struct fetch *module_outside_address(const struct frame *frame, const char *name);

/* `die` declares it, in the DWARF of `owner`: the module or its kernel. */
MUST_CHECK struct error *module_outside_variable(const struct frame *frame, struct image *owner,
                                                 Dwarf_Die die, struct span span,
                                                 struct variable *variable);

/* For when module_outside_address has no answer. */
NEVER_NULL MUST_CHECK struct error *module_explain_outside(const struct image *module,
                                                           const char *name, struct span span);
