/* Names a kernel site in the way that the running kernel will understand, whatever KASLR has done
 * and however many functions share its name. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"

/* Adds a note to the plan if a module's site can only be named after its function. Where
 * every name would be ambiguous, the place is an address, or 0 if the module has none yet. */
void kernel_place_site(struct image *image, struct plan *plan, struct site *site);

/* The reverse for a module: the address of a function or variable that its own table names once. */
bool kernel_place_module_symbol(const struct image *image, const char *name, uint64_t *address);
