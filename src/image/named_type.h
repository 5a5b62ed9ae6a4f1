/* Finds the type that a name in a cast stands for: in the function and its unit, among the
 * built-in types, and then in the whole image. */
#pragma once

#include "image/image.h"
#include "image/type.h"

/* `function.addr` is NULL where DWARF describes none. `keyword` is "struct", "union", "class" or
 * "enum", or NULL for a typedef or a base type. The type lasts as long as the image. */
MUST_CHECK struct error *named_type_find(struct image *image, Dwarf_Die function,
                                         const char *keyword, const char *name, struct type **type);
