/* Rust's calling convention is its compiler's own affair, and unoptimised code describes a
 * parameter only once the prologue has stored it. The prologue shows where it came from. */
#pragma once

#include "resolve/scope.h"

/* For a scope at an entry: places the parameters that DWARF does not, as far as the code tells. */
void spills_trace_back(struct scope *scope, const struct instance *instance);
