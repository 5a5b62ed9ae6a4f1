/* Finds the separate file that holds a stripped program's DWARF, by build id or by debuglink. */
#pragma once

#include "base/arena.h"
#include "image/elf_file.h"

/* Where Debian and Fedora put the debug file for `build_id`; NULL without an id. */
const char *debug_file_path_for(struct arena *arena, struct bytes build_id);

/* Leaves `debug` closed if there is none. `*rejected` then names a file from another build, if
 * one was in the way. */
void debug_file_find(const struct elf_file *program, struct arena *arena, struct elf_file *debug,
                     const char **rejected);
