/* Finds the file into which `dwz -m` moved the DWARF that several programs have in common. libdw
 * would take any file of that name, and without one it would give every name as NULL. */
#pragma once

#include "image/elf_file.h"
#include "image/search_paths.h"

/* `owner` holds the DWARF. Leaves `shared` closed if that needs no such file. */
MUST_CHECK struct error *shared_dwarf_find(const struct elf_file *owner,
                                           const struct search_paths *paths, struct arena *arena,
                                           struct elf_file *shared);
