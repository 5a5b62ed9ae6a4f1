/* Picks the DWARF units that matter to a name, a source file or an address, so that libdw parses
 * a few units instead of all. A unit is passed over only when its bytes prove that it does not
 * matter. One that is handed out has been read whole and found sound, so no walk in it ends early.
 */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/reader.h"
#include "base/table.h"
#include "image/search_paths.h"
#include "image/symbols.h"

/* Where an image's DWARF is. */
struct dwarf_files {
    Dwarf *dwarf;
    const char *path;
    Dwarf *shared; /* from dwz -m, or NULL */
    const char *shared_path;
    /* These lead to the .dwo files, and vouch for them. */
    const struct symbols *symbols;
    const char *program_path;
    const struct search_paths *search_paths;
};

/* Of the types that are being completed, one inside another. */
struct completions {
    unsigned depth;
    unsigned count; /* since the outermost began */
};

/* A zeroed struct has no units. */
struct unit_index {
    struct arena *arena;
    struct dwarf_files files;
    struct bytes strings; /* .debug_str */
    const struct unit_section *own;
    const struct unit_section *shared;
    struct unit_extent **extents;
    size_t count;
    size_t surveyed;
    bool is_complete;
    bool knows_imports;
    struct strings split_paths; /* the .dwo files that are open */

    struct unit_range *ranges; /* by address; NULL until they are needed */
    size_t range_count;
    size_t address_queries;
    struct table scopes; /* for die_scope, by unit */
    struct completions completions;
};

struct units {
    Dwarf_Die *dies; /* for split DWARF, the unit in the .dwo file */
    size_t count;
};

MUST_CHECK struct error *unit_index_init(struct unit_index *index, struct arena *arena,
                                         const struct dwarf_files *files);

/* The units with an entry called `name`, type units and dwz's included. With NULL, every unit. */
MUST_CHECK struct error *units_that_may_name(struct unit_index *index, struct arena *arena,
                                             const char *name, struct units *units);
/* Those that define a function called `name`, or hold a copy of it. */
MUST_CHECK struct error *units_with_function(struct unit_index *index, struct arena *arena,
                                             const char *name, struct units *units);
/* The same, for instances such as name<int> too. */
MUST_CHECK struct error *units_with_template(struct unit_index *index, struct arena *arena,
                                             const char *name, struct units *units);

/* The compilation units whose line table may list a file called `base_name`. */
MUST_CHECK struct error *units_that_may_include(struct unit_index *index, struct arena *arena,
                                                const char *base_name, struct units *units);

/* The unit whose code holds `address`; `unit->addr` is NULL if there is none. */
MUST_CHECK struct error *unit_at_address(struct unit_index *index, uint64_t address,
                                         Dwarf_Die *unit);

/* Fails if the unit has a line table that cannot be read. Of the functions above, only
 * units_that_may_name leaves this to the caller. */
MUST_CHECK struct error *unit_check_lines(const struct unit_index *index, Dwarf_Die *unit);
