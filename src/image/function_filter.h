/* A second look at a unit in which a name occurs. Most such units only declare the function, or
 * have a member of that name, and the bytes just before each occurrence are enough to tell. */
#pragma once

#include "base/scan.h"
#include "image/abbreviations.h"

/* False only if no function that `spellings` names is defined or inlined in the unit, provided
 * that no entry links to another unit. Loads `table`. Safe in any thread. */
bool unit_may_hold_function(const struct unit_extent *unit, const struct pattern_set *spellings,
                            struct abbreviations *table);
