/* The stretches of source that a point's name stands for, a function or a whole file each, with
 * the units that have code from them. */
#pragma once

#include "resolve/point.h"
#include "resolve/unit_code.h"

struct passage_unit {
    const struct unit_code *code;
    const char *file; /* the passage's, as that unit's rows have it */
};

struct passage {
    const char *path;          /* as it is shown */
    const char *path_in_dwarf; /* for source_load, with `unit` */
    Dwarf_Die unit;
    const char *function; /* as it was matched; NULL for a whole file */
    const char *dwarf_name;
    unsigned first_line; /* a function's declaration, or 1 */
    unsigned last_line;  /* the last with code; 0 if there is none */
    bool *has_code;      /* for each line from `first_line` to `last_line` */

    struct passage_unit *units;
    size_t unit_count;
};

struct passages {
    struct passage **items;
    size_t count;
};

/* Ignores the point's position. With none, `search->missing` is set. */
MUST_CHECK struct error *passages_find(struct point_search *search, struct passages *passages);

static inline bool passage_has_code(const struct passage *passage, uint64_t line)
{
    return line >= passage->first_line && line <= passage->last_line &&
           passage->has_code[line - passage->first_line];
}
