/* Reads DWARF types into the type model. */
#pragma once

#include <elfutils/libdw.h>

#include "image/image.h"
#include "image/type.h"

/* The type of a variable, parameter or member, or a function's result. It lasts as long as the
 * image. What cannot be understood is TYPE_OTHER. */
NEVER_NULL struct type *dwarf_type_of(struct image *image, Dwarf_Die *die);
/* The same, from the type's own entry. */
NEVER_NULL struct type *dwarf_type_from(struct image *image, Dwarf_Die *type);
