/* Compares the paths of source files. Units spell one file in different ways, relative to a
 * folder that may itself be relative, and users give only the end of a path. */
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"
#include "spec/pattern.h"

/* `path`, from the unit of `die`, below that unit's folder and without "." and "..". */
NEVER_NULL const char *source_path_full(struct arena *arena, Dwarf_Die *die, const char *path);
/* The same for the file that defines a function; NULL if it is not known. */
const char *source_path_of_definition(struct arena *arena, Dwarf_Die *function);

/* These take full paths. */
bool source_paths_agree(const char *a, const char *b);
bool source_path_matches(struct pattern typed, const char *path);
