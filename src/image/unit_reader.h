/* Reads every entry of one unit, in any thread. It finds the entries that have a name, and any
 * damage that would make libdw end a walk early, as if the unit had no more in it. */
#pragma once

#include "image/abbreviations.h"

/* Offsets of entries in a section, each a uint64_t. */
struct entry_offsets {
    struct buffer bytes;
};

static inline size_t entry_offsets_count(const struct entry_offsets *offsets)
{
    return offsets->bytes.length / sizeof(uint64_t);
}

static inline uint64_t entry_offsets_at(const struct entry_offsets *offsets, size_t index)
{
    return ((const uint64_t *)offsets->bytes.data)[index];
}

void entry_offsets_sort(struct entry_offsets *offsets);
/* `offsets` is sorted. */
bool entry_offsets_have(const struct entry_offsets *offsets, uint64_t offset);

struct name_query {
    const char *name; /* NULL to check for damage only */
    bool functions_only;
    bool or_instances; /* of a template with that name */
    /* The entries that are known to have the name, sorted: in the image's file, and in dwz's. */
    struct entry_offsets known[2];
};

struct unit_findings {
    bool is_wanted;                /* with functions_only, a declaration is not enough */
    struct entry_offsets named;    /* directly, or through the entry that they link to */
    struct entry_offsets indirect; /* those whose addresses are in another section */
};

/* Memory that one thread uses for one unit after another. A zeroed struct is ready. */
struct unit_scratch {
    struct abbreviations abbreviations;
    struct buffer bits;
    struct buffer links;
};

void unit_scratch_deinit(struct unit_scratch *scratch);
void unit_findings_deinit(struct unit_findings *findings);

/* Replaces `findings`, and sets the unit's damage if there is any. */
void unit_read(struct unit_extent *unit, const struct name_query *query,
               struct unit_scratch *scratch, struct unit_findings *findings);
