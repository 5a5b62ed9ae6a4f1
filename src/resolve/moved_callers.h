/* Kernel functions whose callers now go to a successor. The old function is gone, or is inlined
 * into all of them, so that without DWARF a probe on it would see nothing. */
#pragma once

#include "image/image.h"
#include "image/type.h"
#include "resolve/instance.h"

struct moved_callers {
    const char *function;
    const char *successor;
    unsigned shared_parameters; /* the first so many mean the same in both */
    const char *difference;     /* for the note that tells of the change; may be empty */
};

/* NULL unless the image has no DWARF, and has the successor of `function`. */
const struct moved_callers *moved_callers_of(const struct image *image, const char *function);
/* NULL unless `instance` is a successor that stands in for the function that it is named after. */
const struct moved_callers *moved_callers_at(const struct image *image,
                                             const struct instance *instance);
/* The shared parameters, for a kernel without BTF. False where moved_callers_at is NULL. */
bool moved_callers_prototype(struct image *image, const struct instance *instance,
                             struct prototype *prototype);
