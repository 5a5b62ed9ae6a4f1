/* The MD5 of a source file that a DWARF 5 line table may hold. clang writes one, gcc does not, and
 * libdw 0.188 skips it. */
#pragma once

#include <elfutils/libdw.h>

#include "base/reader.h"

/* Empty if the table of `unit` has none for the file. `dwarf` is the program's. */
struct bytes source_digest(Dwarf *dwarf, Dwarf_Die *unit, const char *path_in_dwarf);
