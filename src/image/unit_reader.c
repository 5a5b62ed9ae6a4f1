#include "image/unit_reader.h"

#include <stdlib.h>

#include "image/die.h"

enum {
    MOST_PADDING = 16
};

struct link {
    uint64_t from; /* both count from the start of the unit */
    uint64_t to;
    bool is_declaration;
};

struct reading {
    const struct unit_extent *unit;
    const struct name_query *query;
    struct unit_scratch *scratch;
    struct unit_findings *findings;

    /* A bit for each byte of the unit. */
    uint64_t *starts;
    uint64_t *referred_to;
    uint64_t *named;

    /* The entry that is being read. */
    uint64_t offset;
    const struct abbreviation *abbreviation;
    bool may_match;
    uint64_t sibling; /* 0 if it gives none */
};

static inline void set_bit(uint64_t *bits, uint64_t index)
{
    bits[index / 64] |= UINT64_C(1) << index % 64;
}

static inline bool has_bit(const uint64_t *bits, uint64_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void entry_offsets_sort(struct entry_offsets *offsets)
{
    if (offsets->bytes.length)
        qsort(offsets->bytes.data, entry_offsets_count(offsets), sizeof(uint64_t), by_value);
}

bool entry_offsets_have(const struct entry_offsets *offsets, uint64_t offset)
{
    return offsets->bytes.length && bsearch(&offset, offsets->bytes.data,
                                            entry_offsets_count(offsets), sizeof offset, by_value);
}

static void add_named(struct reading *reading, uint64_t in_unit, bool is_declaration)
{
    uint64_t offset = reading->unit->start + in_unit;
    set_bit(reading->named, in_unit);
    buffer_add(&reading->findings->named.bytes, &offset, sizeof offset);
    reading->findings->is_wanted |= !is_declaration || !reading->query->functions_only;
}

static void add_current(struct reading *reading)
{
    add_named(reading, reading->offset - reading->unit->start,
              reading->abbreviation->is_declaration);
}

static bool is_wanted_name(const struct name_query *query, const char *text)
{
    size_t length = strlen(query->name);
    return strncmp(text, query->name, length) == 0 &&
           (!text[length] || (query->or_instances && text[length] == '<'));
}

/* The functions from here on return what is wrong, or NULL. */

static inline const char *take_string(struct reading *reading, unsigned role, struct bytes strings,
                                      uint64_t offset)
{
    if (offset >= strings.size)
        return "an entry points outside the strings";
    const char *text = (const char *)strings.data + offset;
    if (reading->may_match && role == ROLE_NAME && *text == *reading->query->name &&
        is_wanted_name(reading->query, text))
        add_current(reading);
    return NULL;
}

static inline const char *take_local_entry(struct reading *reading, unsigned role, uint64_t target)
{
    const struct unit_extent *unit = reading->unit;
    if (target >= unit->end - unit->start)
        return "an entry points outside its unit";
    if (role == ROLE_SIBLING) {
        reading->sibling = unit->start + target;
        return target ? NULL : "an entry's sibling is not the next entry";
    }
    /* gcc has been known to leave a type at 0. That is an error only for who reads it. */
    if (target || role == ROLE_LINK)
        set_bit(reading->referred_to, target);
    if (reading->may_match && role == ROLE_LINK) {
        struct link link = {reading->offset - unit->start, target,
                            reading->abbreviation->is_declaration};
        buffer_add(&reading->scratch->links, &link, sizeof link);
    }
    return NULL;
}

static const char *take_distant_entry(struct reading *reading, unsigned role,
                                      const struct unit_section *section, uint64_t target)
{
    const struct unit_extent *unit = reading->unit;
    if (section == unit->section && section->is_debug_types)
        return NULL;
    if (section == unit->section && target >= unit->start && target < unit->end)
        return take_local_entry(reading, role, target - unit->start);
    if (!section || target >= section->info.size)
        return "an entry points outside the units";
    if (reading->may_match && role == ROLE_LINK &&
        (section->is_split ||
         entry_offsets_have(&reading->query->known[section->is_shared], target)))
        add_current(reading);
    return NULL;
}

static const char *take_string_index(struct reading *reading, unsigned role, uint64_t index)
{
    const struct unit_extent *unit = reading->unit;
    if (index >= unit->string_offsets.size / unit->offset_size)
        return "an entry points outside its string offsets";
    struct reader reader = {.bytes = unit->string_offsets, .position = index * unit->offset_size};
    return take_string(reading, role, unit->section->strings,
                       form_read(&reader, DW_FORM_strp, unit->offset_size));
}

static inline const char *take_value(struct reading *reading, struct attribute_step step,
                                     uint64_t value)
{
    const struct unit_section *section = reading->unit->section;
    if (step.kind == FORM_LOCAL_ENTRY)
        return take_local_entry(reading, step.role, value);
    if (step.kind == FORM_STRING)
        return take_string(reading, step.role, section->strings, value);
    switch (step.kind) {
    case FORM_TEXT:
        return take_string(reading, step.role, section->info, value);
    case FORM_LINE_STRING:
        return take_string(reading, step.role, section->line_strings, value);
    case FORM_SHARED_STRING:
        return take_string(reading, step.role,
                           section->shared ? section->shared->strings : (struct bytes){0}, value);
    case FORM_STRING_INDEX:
        return take_string_index(reading, step.role, value);
    case FORM_SECTION_ENTRY:
        return take_distant_entry(reading, step.role, section, value);
    case FORM_SHARED_ENTRY:
        return take_distant_entry(reading, step.role, section->shared, value);
    default:
        return NULL;
    }
}

static inline const char *read_attributes(struct reading *reading, struct reader *reader)
{
    static const char *const cut_short = "an entry runs past the end of its unit";
    const struct abbreviation *abbreviation = reading->abbreviation;
    const struct attribute_step *steps = (const void *)reading->scratch->abbreviations.steps.data;
    for (uint32_t i = 0; i < abbreviation->step_count; i++) {
        struct attribute_step step = steps[abbreviation->first_step + i];
        reader->position += step.skip;
        if (step.form == DW_FORM_indirect) {
            uint64_t form = reader_uleb128(reader);
            step = (struct attribute_step){0, (uint16_t)form, form_size(reading->unit, form),
                                           form_kind(form), step.role};
            if (step.size == FORM_SIZE_UNKNOWN)
                return "an entry has an unknown form";
        }
        uint64_t value = form_read(reader, step.form, step.size);
        const char *damage = reader->overrun ? cut_short : take_value(reading, step, value);
        if (damage)
            return damage;
    }
    reader->position += abbreviation->final_skip;
    return reader->position > reader->bytes.size ? cut_short : NULL;
}

static const char *read_entry(struct reading *reading, struct reader *reader, uint64_t code)
{
    const struct abbreviation *abbreviation =
        abbreviations_find(&reading->scratch->abbreviations, code);
    if (!abbreviation)
        return "an entry has an unknown abbreviation";
    reading->abbreviation = abbreviation;
    reading->may_match =
        reading->query->name && (abbreviation->is_function || !reading->query->functions_only);
    reading->sibling = 0;
    set_bit(reading->starts, reading->offset - reading->unit->start);
    if (abbreviation->has_indirect_address && !reading->unit->is_checked)
        buffer_add(&reading->findings->indirect.bytes, &reading->offset, sizeof reading->offset);
    return read_attributes(reading, reader);
}

static const char *read_entries(struct reading *reading)
{
    const struct unit_extent *unit = reading->unit;
    struct reader reader = {{unit->section->info.data, unit->end}, unit->first_die, false};
    uint64_t siblings[DIE_DEEPEST_NESTING];
    size_t depth = 0;
    do {
        reading->offset = reader.position;
        uint64_t code = reader_uleb128(&reader);
        if (code == 0 && depth == 0)
            return "a unit has no entries";
        const char *damage = code ? read_entry(reading, &reader, code) : NULL;
        if (damage)
            return damage;
        if (code && reading->abbreviation->has_children) {
            if (depth == DIE_DEEPEST_NESTING)
                return "its entries are nested too deeply: the limit is 200";
            siblings[depth++] = reading->sibling;
            continue;
        }
        uint64_t sibling = code ? reading->sibling : siblings[--depth];
        if (sibling && sibling != reader.position)
            return "an entry's sibling is not the next entry";
    } while (depth && reader.position < unit->end);
    return unit->end - reader.position > MOST_PADDING ? "a unit's entries end early" : NULL;
}

static const char *check_references(struct reading *reading, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        uint64_t stray = reading->referred_to[i] & ~reading->starts[i];
        if (stray) {
            reading->offset = reading->unit->start + 64 * i + (unsigned)__builtin_ctzll(stray);
            return "an entry points into the middle of another";
        }
    }
    return NULL;
}

static void follow_links(struct reading *reading)
{
    const struct link *links = (const void *)reading->scratch->links.data;
    size_t count = reading->scratch->links.length / sizeof *links;
    const struct entry_offsets *named = &reading->findings->named;
    for (size_t before = 0; entry_offsets_count(named) > before;) {
        before = entry_offsets_count(named);
        for (size_t i = 0; i < count; i++) {
            if (has_bit(reading->named, links[i].to) && !has_bit(reading->named, links[i].from))
                add_named(reading, links[i].from, links[i].is_declaration);
        }
    }
}

void unit_read(struct unit_extent *unit, const struct name_query *query,
               struct unit_scratch *scratch, struct unit_findings *findings)
{
    size_t words = (unit->end - unit->start) / 64 + 1;
    size_t size = 3 * words * sizeof(uint64_t);
    uint64_t *bits = memset(buffer_room(&scratch->bits, size), 0, size);
    struct reading reading = {.unit = unit,
                              .query = query,
                              .scratch = scratch,
                              .findings = findings,
                              .starts = bits,
                              .referred_to = bits + words,
                              .named = bits + 2 * words,
                              .offset = unit->start};
    scratch->links.length = findings->named.bytes.length = findings->indirect.bytes.length = 0;
    findings->is_wanted = false;

    const char *damage = abbreviations_load(&scratch->abbreviations, unit, false)
                             ? read_entries(&reading)
                             : "a unit's abbreviations make no sense";
    if (!damage)
        damage = check_references(&reading, words);
    if (damage) {
        unit->damage = damage;
        unit->damage_offset = reading.offset;
    } else {
        follow_links(&reading);
    }
}

void unit_scratch_deinit(struct unit_scratch *scratch)
{
    abbreviations_deinit(&scratch->abbreviations);
    buffer_deinit(&scratch->bits);
    buffer_deinit(&scratch->links);
}

void unit_findings_deinit(struct unit_findings *findings)
{
    buffer_deinit(&findings->named.bytes);
    buffer_deinit(&findings->indirect.bytes);
}
