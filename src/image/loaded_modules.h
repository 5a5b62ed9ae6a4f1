/* What the running kernel tells about its modules in /proc/modules and /sys/module. Only their
 * addresses need privileges. */
#pragma once

#include "base/error.h"
#include "base/reader.h"

/* Empty on a kernel without modules. */
struct strings loaded_modules(struct arena *arena);

/* A number that changes each time the module is loaded; 0 while it is not. */
uint64_t loaded_module_instance(const char *module);
/* Empty if it has none. */
struct bytes loaded_module_build_id(const char *module, struct arena *arena);
/* The kernel drops some sections. That is an error if `is_needed`, and else gives 0. */
MUST_CHECK struct error *loaded_module_section(const char *module, const char *section,
                                               bool is_needed, uint64_t *address);
