/* A unit's abbreviations, read in two ways: skimmed, for what they say about the whole unit, and
 * turned into the steps that unit_reader.c takes for each entry. Both are safe in any thread. */
#pragma once

#include "base/buffer.h"
#include "image/forms.h"

enum attribute_role {
    ROLE_OTHER,
    ROLE_NAME,
    ROLE_LINK, /* to the entry that has this one's name */
    ROLE_SIBLING,
};

/* Passes `skip` bytes that are of no interest, then reads one value. */
struct attribute_step {
    uint32_t skip;
    uint16_t form;
    uint8_t size;
    uint8_t kind;
    uint8_t role;
};

struct abbreviation {
    uint64_t code;
    uint32_t first_step;
    uint32_t step_count;
    uint32_t final_skip;
    bool has_children;
    bool is_function; /* inlined or not */
    bool is_declaration;
    bool has_indirect_address; /* of a function or a unit, which another section holds */
};

/* A zeroed struct is empty. Loading again reuses its memory. */
struct abbreviations {
    struct buffer list; /* by code */
    struct buffer steps;
};

void abbreviations_deinit(struct abbreviations *table);
/* False if they are damaged. With `functions_only`, the others get no steps. */
bool abbreviations_load(struct abbreviations *table, const struct unit_extent *unit,
                        bool functions_only);
const struct abbreviation *abbreviations_search(const struct abbreviations *table, uint64_t code);

/* NULL if there is none. */
static inline const struct abbreviation *abbreviations_find(const struct abbreviations *table,
                                                            uint64_t code)
{
    /* Compilers count from 1, without gaps. */
    const struct abbreviation *list = (const void *)table->list.data;
    if (code - 1 < table->list.length / sizeof *list && list[code - 1].code == code)
        return &list[code - 1];
    return abbreviations_search(table, code);
}

/* False only if no entry can link to one in another unit of its own file. It is much quicker than
 * a survey of every unit. */
bool abbreviations_may_link_units(struct bytes section);

/* Fills in the unit's fields from is_surveyed to string_offsets, or else its damage. */
void unit_survey(struct unit_extent *unit);
