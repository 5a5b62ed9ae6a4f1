/* Finds the definition of a struct that one unit only declares, in the image's other units. */
#pragma once

#include <elfutils/libdw.h>

#include "image/image.h"

/* Replaces the declaration in `die`. It fails if the units define the name in different ways.
 * `type_name` is for the message. */
MUST_CHECK struct error *definition_find(struct image *image, const char *type_name,
                                         Dwarf_Die *die);
