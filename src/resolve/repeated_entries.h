/* When gcc unrolls a loop or threads a jump, it repeats an inlined call but records only one
 * entry for it, so a probe there would miss calls. The line table still marks each entry. */
#pragma once

#include "resolve/instance.h"

/* Adds the further entries of the inlined instances from `first` on, which are all in `unit`. */
void repeated_entries_add(struct instances *instances, size_t first, struct arena *arena,
                          Dwarf_Die *unit);
