/* The shared libraries that a program names, found without running it. Used for hints only: it
 * follows the usual search order, not every rule of the dynamic loader. */
#pragma once

#include "base/arena.h"
#include "image/elf_file.h"

void libraries_needed_by(const struct elf_file *program, struct arena *arena,
                         struct strings *paths);
