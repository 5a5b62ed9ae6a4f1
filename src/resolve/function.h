/* Finds every instance of a function in an image, from its DWARF and then from its symbols. */
#pragma once

#include "image/image.h"
#include "resolve/instance.h"

/* Sorted by address. None is not an error. */
MUST_CHECK struct error *function_find(struct image *image, struct arena *arena, const char *name,
                                       struct instances *instances);

/* The name of a function in `image` that is close to `name`, or NULL. */
const char *function_suggest(struct image *image, struct arena *arena, const char *name);
