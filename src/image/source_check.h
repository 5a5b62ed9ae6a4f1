/* Whether a source file is still the text that was compiled. A checksum settles it. Without one,
 * the file must at least have names and code where the DWARF says that they are. */
#pragma once

#include "image/source.h"

/* A certain change is an error, and a possible one sets `source->doubt`. `text` is the whole file.
 */
MUST_CHECK struct error *source_check(struct image *image, Dwarf_Die *unit,
                                      const char *path_in_dwarf, struct bytes text,
                                      struct source *source);
