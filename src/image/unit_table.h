/* Where each DWARF unit of an image lies, whichever file holds it, and the little that is known
 * about a unit without parsing it. Nothing outside src/image needs this. */
#pragma once

#include "image/units.h"

/* A section of units, with the sections that its entries point into. */
struct unit_section {
    const char *path;
    Dwarf *dwarf;
    struct bytes info;
    struct bytes abbreviations;
    struct bytes strings;
    struct bytes string_offsets;
    struct bytes line_strings;
    struct bytes addresses;
    const struct unit_section *shared; /* dwz's file, if this one uses it */
    const struct symbols *symbols;     /* the image's, if this is a .dwo file */
    bool is_shared;
    bool is_split;
    bool is_debug_types; /* DWARF 4's section of type units */
};

struct unit_extent {
    const struct unit_section *section;
    uint64_t start;
    uint64_t first_die;
    uint64_t end;
    uint64_t abbreviations;
    uint8_t version;
    uint8_t address_size;
    uint8_t offset_size;

    /* From its abbreviations and first entry; see unit_survey. */
    bool is_surveyed;
    bool is_skeleton;
    bool is_compilation; /* not a type unit, nor one of dwz's partial units */
    bool links_outward;  /* an entry may take its name from one in another unit */
    bool has_lines;
    uint64_t lines;
    struct bytes string_offsets; /* its own part of that section */

    struct unit_extent *split; /* of a skeleton, once its .dwo file is open */
    bool is_imported;          /* dwz's file also has units that only other programs use */
    bool is_checked;

    const char *damage; /* NULL, or what is wrong with it */
    uint64_t damage_offset;
};

/* Each of these does its work once. */

/* Surveys every unit that is listed so far. */
MUST_CHECK struct error *unit_table_survey(struct unit_index *index);
/* Opens the .dwo file of a skeleton, and lists its units. */
MUST_CHECK struct error *unit_table_add_split(struct unit_index *index,
                                              struct unit_extent *skeleton);
/* Lists the units of every file, and surveys them unless all names are plain to see. */
MUST_CHECK struct error *unit_table_complete(struct unit_index *index);
MUST_CHECK struct error *unit_table_mark_imports(struct unit_index *index);

/* The unit of `section` that holds `offset`, or NULL. Not for .dwo files. */
struct unit_extent *unit_table_find(const struct unit_index *index,
                                    const struct unit_section *section, uint64_t offset);

/* `offset` counts from the start of the section. */
MUST_CHECK struct error *unit_entry(const struct unit_extent *unit, uint64_t offset,
                                    Dwarf_Die *entry);

/* NULL if no damage was found. */
MUST_CHECK struct error *unit_damage(const struct unit_extent *unit);
NEVER_NULL MUST_CHECK PRINTF_LIKE(2) struct error *error_damaged_dwarf(const char *path,
                                                                       const char *format, ...);

/* Checks the units, and gives libdw's entry for each. */
MUST_CHECK struct error *units_open(struct arena *arena, struct unit_extent **extents, size_t count,
                                    struct units *units);
