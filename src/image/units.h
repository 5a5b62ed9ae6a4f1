/* Picks the DWARF units that can mention a name, so that libdw parses a few units instead of
 * all. A unit is passed over only when its bytes prove that it does not hold the name. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/reader.h"

struct unit_index {
    struct arena *arena;
    Dwarf *dwarf;
    const char *path;
    struct bytes info;
    struct bytes strings;
    struct bytes abbreviations;
    struct unit_extent *extents;
    size_t count;
    struct unit_range *ranges; /* by address; made by the first unit_at_address */
    size_t range_count;
};

struct units {
    Dwarf_Die *dies; /* for split DWARF, the unit in the .dwo file */
    size_t count;
};

MUST_CHECK struct error *unit_index_init(struct unit_index *index, struct arena *arena,
                                         Dwarf *dwarf, const char *path);

/* With a NULL `name`, every unit. */
MUST_CHECK struct error *units_that_may_name(struct unit_index *index, struct arena *arena,
                                             const char *name, struct units *units);

/* The units whose line table may list a file called `base_name`. */
MUST_CHECK struct error *units_that_may_include(struct unit_index *index, struct arena *arena,
                                                const char *base_name, struct units *units);

/* The unit whose code holds `address`; `unit->addr` is NULL if there is none. */
MUST_CHECK struct error *unit_at_address(struct unit_index *index, uint64_t address,
                                         Dwarf_Die *unit);
