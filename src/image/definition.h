/* Finds the definition of a type that one unit lacks or only declares, in the image's other units,
 * and for a module then in its kernel. */
#pragma once

#include <elfutils/libdw.h>

#include "image/image.h"

/* Replaces the declaration in `die`. It fails if the units define the name in different ways.
 * `type_name` is for the message. */
MUST_CHECK struct error *definition_find(struct image *image, const char *type_name,
                                         Dwarf_Die *die);

/* The same for an entry with `tag` and `name`. If there is none, `die->addr` is NULL. */
MUST_CHECK struct error *definition_named(struct image *image, int tag, const char *name,
                                          const char *type_name, Dwarf_Die *die);
