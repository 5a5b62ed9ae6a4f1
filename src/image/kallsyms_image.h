/* Makes an image of the kernel, or of a loaded module, from kallsyms. It is an ELF file in memory
 * with symbols and empty sections, so that the rest reads it like any file without DWARF. */
#pragma once

#include "image/image.h"
#include "image/kallsyms.h"

/* `module` is NULL for the kernel itself. One that is not listed is ERROR_NOT_FOUND. */
MUST_CHECK struct error *kallsyms_image_open(const struct kallsyms *kallsyms, const char *module,
                                             struct image **image);
