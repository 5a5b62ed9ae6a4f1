/* System calls, by the name sys_NAME. The kernel enters each through a wrapper whose only parameter
 * points to the caller's saved registers, and the call's arguments are read from those. */
#pragma once

#include "resolve/scope.h"

#define SYSTEM_CALL_START "sys_"

/* What stands before sys_NAME in a wrapper's name; may be empty. */
NEVER_NULL const char *system_call_prefix(const struct image *image);

/* If `instance` is a wrapper that goes by sys_NAME, gives `scope` the call's parameters instead of
 * the wrapper's, and returns true. */
bool system_call_scope(struct scope *scope, const struct instance *instance);
/* For such a scope. `index` is below SYSTEM_CALL_ARGUMENTS. */
struct place system_call_argument(const struct scope *scope, uint64_t index);

/* NULL, unless `instance` is a wrapper that the running kernel's own programs cannot reach. */
const char *system_call_warning(const struct image *image, struct arena *arena,
                                const struct instance *instance);
