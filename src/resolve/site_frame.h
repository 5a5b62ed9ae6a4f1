/* How far into its function a site is: at the entry, in the prologue, or past it. */
#pragma once

#include "resolve/site.h"

struct frame site_frame(const struct site_resolver *resolver, const struct instance *instance);
/* False if a probe may not wait for the end of the prologue. */
bool site_prologue_end(const struct image *image, const struct instance *instance,
                       uint64_t *address);
/* Whether `address` is where every call enters the function that holds it. */
bool site_starts_function(const struct image *image, const struct instance *instance,
                          uint64_t address);
