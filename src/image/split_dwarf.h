/* Finds the .dwo file that -gsplit-dwarf left for a unit, and joins it to its skeleton. */
#pragma once

#include "image/units.h"

/* Gives the split unit's first entry, and the path of its file. */
MUST_CHECK struct error *split_dwarf_link(const struct dwarf_files *files, struct arena *arena,
                                          Dwarf_Die *skeleton, Dwarf_Die *split, const char **path);

/* gcc's id for a unit leaves out its code, so a .dwo file from another build can have the right
 * one. This fails if `entry` is a function whose size is not its symbol's. */
MUST_CHECK struct error *split_dwarf_check_size(Dwarf_Die *entry, const struct symbols *symbols,
                                                const char *path);
