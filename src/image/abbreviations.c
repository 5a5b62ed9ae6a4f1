#include "image/abbreviations.h"

#include <stdlib.h>

#include "base/scan.h"

struct attribute_spec {
    uint64_t name;
    uint64_t form;
    uint64_t constant;
};

/* False at the end of an abbreviation, and of the section. */
static inline bool next_spec(struct reader *reader, struct attribute_spec *spec)
{
    spec->name = reader_uleb128(reader);
    spec->form = reader_uleb128(reader);
    spec->constant = spec->form == DW_FORM_implicit_const ? reader_uleb128(reader) : 0;
    return spec->name || spec->form;
}

static enum attribute_role role_of(uint64_t attribute)
{
    switch (attribute) {
    case DW_AT_name:
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return ROLE_NAME;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        return ROLE_LINK;
    case DW_AT_sibling:
        return ROLE_SIBLING;
    default:
        return ROLE_OTHER;
    }
}

static struct reader start_of_table(const struct unit_extent *unit)
{
    return (struct reader){.bytes = unit->section->abbreviations, .position = unit->abbreviations};
}

static bool load_one(struct abbreviations *table, const struct unit_extent *unit,
                     struct reader *reader, bool functions_only, struct abbreviation *entry)
{
    uint64_t tag = reader_uleb128(reader);
    uint8_t children = reader_byte(reader);
    entry->has_children = children == DW_CHILDREN_yes;
    entry->is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    entry->first_step = (uint32_t)(table->steps.length / sizeof(struct attribute_step));
    for (struct attribute_spec spec; next_spec(reader, &spec);) {
        if (functions_only && !entry->is_function)
            continue;
        struct attribute_step step = {entry->final_skip, (uint16_t)spec.form,
                                      form_size(unit, spec.form), form_kind(spec.form),
                                      role_of(spec.name)};
        if (step.size == FORM_SIZE_UNKNOWN || spec.name == 0)
            return false;
        entry->is_declaration |=
            spec.name == DW_AT_declaration && spec.form == DW_FORM_flag_present;
        entry->has_indirect_address |=
            (entry->is_function || tag == DW_TAG_compile_unit) &&
            (spec.name == DW_AT_ranges || step.kind == FORM_ADDRESS_INDEX);
        if (step.size != FORM_SIZE_VARIES && step.kind == FORM_OTHER) {
            entry->final_skip += step.size;
            continue;
        }
        buffer_add(&table->steps, &step, sizeof step);
        entry->step_count++;
        entry->final_skip = 0;
    }
    return tag != 0 && children <= DW_CHILDREN_yes;
}

static int by_code(const void *left, const void *right)
{
    return COMPARE(((const struct abbreviation *)left)->code,
                   ((const struct abbreviation *)right)->code);
}

bool abbreviations_load(struct abbreviations *table, const struct unit_extent *unit,
                        bool functions_only)
{
    table->list.length = table->steps.length = 0;
    struct reader reader = start_of_table(unit);
    bool is_sorted = true;
    for (uint64_t code, previous = 0; (code = reader_uleb128(&reader)); previous = code) {
        struct abbreviation entry = {.code = code};
        if (!load_one(table, unit, &reader, functions_only, &entry))
            return false;
        buffer_add(&table->list, &entry, sizeof entry);
        is_sorted &= code > previous;
    }
    if (!is_sorted)
        qsort(table->list.data, table->list.length / sizeof(struct abbreviation),
              sizeof(struct abbreviation), by_code);
    return !reader.overrun && table->list.length;
}

const struct abbreviation *abbreviations_search(const struct abbreviations *table, uint64_t code)
{
    return bsearch(&(struct abbreviation){.code = code}, table->list.data,
                   table->list.length / sizeof(struct abbreviation), sizeof(struct abbreviation),
                   by_code);
}

void abbreviations_deinit(struct abbreviations *table)
{
    buffer_deinit(&table->list);
    buffer_deinit(&table->steps);
}

static void add_link_patterns(struct pattern_set *set, struct arena *arena, uint8_t attribute,
                              uint8_t form)
{
    enum {
        MORE = 0x80
    };
    /* Either number may be padded to more bytes than it needs. */
    pattern_set_add(set, arena, (uint8_t[]){attribute, form}, 2);
    pattern_set_add(set, arena, (uint8_t[]){attribute, form | MORE}, 2);
    pattern_set_add(set, arena, (uint8_t[]){attribute | MORE, 0, form}, 3);
    pattern_set_add(set, arena, (uint8_t[]){attribute | MORE, 0, form | MORE}, 3);
    pattern_set_add(set, arena, (uint8_t[]){attribute | MORE, MORE}, 2);
}

bool abbreviations_may_link_units(struct bytes section)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct pattern_set *set = arena_alloc(&arena, sizeof *set);
    add_link_patterns(set, &arena, DW_AT_abstract_origin, DW_FORM_ref_addr);
    add_link_patterns(set, &arena, DW_AT_abstract_origin, DW_FORM_indirect);
    add_link_patterns(set, &arena, DW_AT_specification, DW_FORM_ref_addr);
    add_link_patterns(set, &arena, DW_AT_specification, DW_FORM_indirect);
    for (size_t at = 2; (at = pattern_set_find(set, section, at)) < section.size; at++) {
        /* Two zeros end an abbreviation, so what follows them is the next one's code. */
        if (section.data[at - 2] || section.data[at - 1])
            return true;
    }
    return false;
}

/* Returns the position of the tag for `wanted_code`, or 0. */
static size_t skim(struct unit_extent *unit, uint64_t wanted_code)
{
    size_t found = 0;
    struct reader reader = start_of_table(unit);
    for (uint64_t code; (code = reader_uleb128(&reader));) {
        if (code == wanted_code && !found)
            found = reader.position;
        reader_uleb128(&reader);
        reader_byte(&reader);
        for (struct attribute_spec spec; next_spec(&reader, &spec);) {
            if ((spec.name == DW_AT_abstract_origin || spec.name == DW_AT_specification) &&
                spec.form != DW_FORM_ref4 && form_kind(spec.form) != FORM_LOCAL_ENTRY)
                unit->links_outward = true;
        }
    }
    return reader.overrun ? 0 : found;
}

/* A unit's part of a table of string offsets or addresses; NULL data if it is not all there. In
 * DWARF 5 the base points past a header, which gives the length. */
static struct bytes part_at(const struct unit_extent *unit, struct bytes all, uint64_t base)
{
    if (unit->version < 5)
        return base <= all.size ? all : (struct bytes){0};
    uint8_t offset_size;
    struct reader reader = {.bytes = all, .position = base - 2 * unit->offset_size};
    struct reader own = dwarf_contribution(&reader, &offset_size);
    if (own.overrun || own.bytes.size < base)
        return (struct bytes){0};
    return (struct bytes){all.data + base, own.bytes.size - base};
}

/* Go gives all its units one header, so a base may lie anywhere in a part. */
static bool is_in_whole_part(struct bytes all, uint64_t base)
{
    struct reader reader = {.bytes = all};
    while (!reader.overrun && reader.position < base)
        dwarf_contribution(&reader, &(uint8_t){0});
    return base && !reader.overrun;
}

/* Returns what is wrong, or NULL. */
static const char *read_root(struct unit_extent *unit, struct reader *entry, struct reader *specs)
{
    static const char *const nonsense = "a unit's first entry makes no sense";
    const struct unit_section *section = unit->section;
    uint64_t tag = reader_uleb128(specs);
    reader_byte(specs);
    unit->is_skeleton = tag == DW_TAG_skeleton_unit;
    unit->is_compilation = tag == DW_TAG_compile_unit || unit->is_skeleton;
    unit->string_offsets =
        part_at(unit, section->string_offsets, unit->version < 5 ? 0 : 2 * unit->offset_size);
    for (struct attribute_spec spec; next_spec(specs, &spec);) {
        uint64_t form = spec.form == DW_FORM_indirect ? reader_uleb128(entry) : spec.form;
        uint8_t size = form_size(unit, form);
        if (size == FORM_SIZE_UNKNOWN)
            return nonsense;
        uint64_t value = form_read(entry, form, size) + spec.constant;
        if (spec.name == DW_AT_stmt_list) {
            unit->has_lines = true;
            unit->lines = value;
        } else if (spec.name == DW_AT_str_offsets_base) {
            unit->string_offsets = part_at(unit, section->string_offsets, value);
            if (!unit->string_offsets.data)
                return "a unit's string offsets are missing or cut short";
        } else if (spec.name == DW_AT_addr_base || spec.name == DW_AT_GNU_addr_base) {
            /* libdw 0.188 would read addresses from beyond the section. */
            if (section->addresses.size && !part_at(unit, section->addresses, value).data &&
                !is_in_whole_part(section->addresses, value))
                return "a unit's addresses are missing or cut short";
        } else if (spec.name == DW_AT_dwo_name || spec.name == DW_AT_GNU_dwo_name) {
            unit->is_skeleton = !section->is_split;
        }
    }
    bool is_unit = unit->is_compilation || tag == DW_TAG_partial_unit || tag == DW_TAG_type_unit;
    return is_unit && !entry->overrun ? NULL : nonsense;
}

void unit_survey(struct unit_extent *unit)
{
    if (unit->is_surveyed)
        return;
    unit->is_surveyed = true;
    struct reader entry = {{unit->section->info.data, unit->end}, unit->first_die, false};
    struct reader specs = {.bytes = unit->section->abbreviations,
                           .position = skim(unit, reader_uleb128(&entry))};
    const char *damage = specs.position ? read_root(unit, &entry, &specs)
                                        : "a unit's abbreviations are missing or cut short";
    if (damage)
        unit->damage = damage;
}
