/* When gcc unrolls a loop or threads a jump, it repeats an inlined call but records only one
 * entry for it, so a probe there would miss calls. The line table still marks each entry. */
#pragma once

#include "resolve/instance.h"

/* Adds to `repeats` the further entries of the copies in `stated`, which are all in one unit. */
void repeated_entries_add(const struct instances *stated, struct instances *repeats,
                          struct arena *arena);
