/* Finds the separate file that holds a stripped program's DWARF or symbols: by build id, by
 * debuglink, or as an unstripped copy under --symfs or --debug-dir. */
#pragma once

#include "image/elf_file.h"
#include "image/search_paths.h"

/* Leaves `debug` closed if there is none. Unless one with DWARF was found, adds to `problems` a
 * sentence for each file that was in a likely place but would not do. `first_places` are tried
 * before the usual ones. */
void debug_file_find(const struct elf_file *program, const struct search_paths *paths,
                     struct strings first_places, struct arena *arena, struct elf_file *debug,
                     struct strings *problems);

/* Whether both were linked in one go: by build id, or without one, by their code. */
bool elf_files_are_one_build(const struct elf_file *a, const struct elf_file *b);
