/* The source files that DWARF names: finds one here or on debuginfod, splits it into lines, and
 * checks that it is still the text that was compiled. */
#pragma once

#include "image/image.h"

struct source {
    const char *path;    /* where it was found; for a download, where it was compiled */
    struct bytes *lines; /* lines[0] is line 1; without line ends, and not NUL-terminated */
    size_t line_count;
    const char *doubt; /* a warning for the user, or NULL */
};

/* `path_in_dwarf` is from the line table of `unit`. The result lives as long as `image`. */
MUST_CHECK struct error *source_load(struct image *image, Dwarf_Die *unit,
                                     const char *path_in_dwarf, struct source *source);
