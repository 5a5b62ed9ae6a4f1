#include "image/function_filter.h"

enum {
    MOST_FIELDS = 256
};

/* Where a function's abbreviation puts a name, or a link. */
struct field {
    uint64_t code;
    size_t distance; /* from the end of the code */
    bool is_declaration;
};

struct fields {
    struct field items[MOST_FIELDS];
    size_t count;
};

struct filter {
    struct bytes unit;
    struct fields names;
    struct fields links;
};

/* False if a name or a link can be in a form, or at a place, that the filter does not see. */
static bool add_fields(struct filter *filter, const struct abbreviation *abbreviation,
                       const struct attribute_step *steps)
{
    size_t distance = 0;
    bool is_fixed = true;
    for (const struct attribute_step *step = steps; step < steps + abbreviation->step_count;
         step++) {
        distance += step->skip;
        if (step->role == ROLE_NAME || step->role == ROLE_LINK) {
            struct fields *fields = step->role == ROLE_NAME ? &filter->names : &filter->links;
            bool is_seen = step->role == ROLE_LINK
                               ? step->form == DW_FORM_ref4
                               : step->kind == FORM_STRING || step->kind == FORM_TEXT;
            if (!is_fixed || !is_seen || fields->count == MOST_FIELDS)
                return false;
            fields->items[fields->count++] =
                (struct field){abbreviation->code, distance, abbreviation->is_declaration};
        }
        is_fixed &= step->size != FORM_SIZE_VARIES;
        distance += step->size;
    }
    return true;
}

/* Where the entry would start if `field` were at `position`; 0 if its code is not there. */
static size_t entry_with(const struct filter *filter, const struct field *field, size_t position)
{
    if (position <= field->distance)
        return 0;
    size_t start = position - field->distance - 1;
    uint64_t code = filter->unit.data[start];
    if (code & 0x80)
        return 0;
    while (code < field->code && start > 0 && (filter->unit.data[start - 1] & 0x80))
        code = code << 7 | (filter->unit.data[--start] & 0x7f);
    return code == field->code ? start : 0;
}

static bool may_be_linked_to(const struct filter *filter, size_t entry)
{
    uint32_t offset = htole32((uint32_t)entry);
    struct bytes target = {(const uint8_t *)&offset, sizeof offset};
    for (size_t at = 0; (at = bytes_find(filter->unit, at, target)) < filter->unit.size; at++) {
        for (size_t i = 0; i < filter->links.count; i++) {
            if (entry_with(filter, &filter->links.items[i], at))
                return true;
        }
    }
    return false;
}

bool unit_may_hold_function(const struct unit_extent *unit, const struct pattern_set *spellings,
                            struct abbreviations *table)
{
    struct filter filter;
    filter.unit = (struct bytes){unit->section->info.data + unit->start, unit->end - unit->start};
    filter.names.count = filter.links.count = 0;
    size_t at = pattern_set_find(spellings, filter.unit, 0);
    if (at == filter.unit.size)
        return false;
    if (!abbreviations_load(table, unit, true))
        return true;
    const struct abbreviation *list = (const void *)table->list.data;
    const struct attribute_step *steps = (const void *)table->steps.data;
    for (size_t i = 0; i < table->list.length / sizeof *list; i++) {
        if (list[i].step_count && !add_fields(&filter, &list[i], steps + list[i].first_step))
            return true;
    }

    for (; at < filter.unit.size; at = pattern_set_find(spellings, filter.unit, at + 1)) {
        for (size_t i = 0; i < filter.names.count; i++) {
            const struct field *name = &filter.names.items[i];
            size_t entry = entry_with(&filter, name, at);
            if (entry && (!name->is_declaration || may_be_linked_to(&filter, entry)))
                return true;
        }
    }
    return false;
}
