#include "image/units.h"

#include <dwarf.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "base/scan.h"
#include "image/die.h"
#include "image/elf_file.h"

struct unit_extent {
    uint64_t start;
    uint64_t first_die;
    uint64_t end;
    bool shows_its_names; /* each name that it uses is in it, as text or as a .debug_str offset */
};

static struct error *error_damaged_dwarf(const struct unit_index *index)
{
    return error_hint(
        error_create(ERROR_FAILED, "the DWARF in %s is damaged: %s", index->path, dwarf_errmsg(-1)),
        "build or install it again");
}

static bool hides_a_name(uint64_t tag, uint64_t attribute, uint64_t form)
{
    switch (attribute) {
    case DW_AT_name: /* clang's indexes and dwz's shared strings hide it */
        return form != DW_FORM_strp && form != DW_FORM_string && tag != DW_TAG_compile_unit;
    case DW_AT_abstract_origin: /* LTO and dwz leave it in another unit */
    case DW_AT_specification:
        return form != DW_FORM_ref1 && form != DW_FORM_ref2 && form != DW_FORM_ref4 &&
               form != DW_FORM_ref8 && form != DW_FORM_ref_udata;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        return true;
    default:
        return false;
    }
}

/* libdw can list abbreviations too, but it hashes and keeps each, which costs more than the
 * search that this serves. */
static bool abbreviations_show_names(struct bytes section, uint64_t offset)
{
    struct reader reader = {.bytes = section, .position = offset};
    while (reader_uleb128(&reader) != 0) {
        uint64_t tag = reader_uleb128(&reader);
        reader_byte(&reader); /* whether it has children */
        for (;;) {
            uint64_t attribute = reader_uleb128(&reader);
            uint64_t form = reader_uleb128(&reader);
            if (attribute == 0 && form == 0)
                break;
            if (hides_a_name(tag, attribute, form))
                return false;
            if (form == DW_FORM_implicit_const)
                reader_uleb128(&reader);
        }
    }
    return !reader.overrun;
}

struct error *unit_index_init(struct unit_index *index, struct arena *arena, Dwarf *dwarf,
                              const char *path)
{
    Elf *elf = dwarf_getelf(dwarf);
    *index = (struct unit_index){
        .arena = arena,
        .dwarf = dwarf,
        .path = path,
        .info = elf_section_bytes(elf, ".debug_info"),
        .strings = elf_section_bytes(elf, ".debug_str"),
        .abbreviations = elf_section_bytes(elf, ".debug_abbrev"),
    };
    Dwarf_Off previous_abbreviations = (Dwarf_Off)-1;
    bool shows_names = false;
    for (Dwarf_Off start = 0;;) {
        Dwarf_Off end;
        Dwarf_Off abbreviations;
        size_t header_size;
        int result = dwarf_nextcu(dwarf, start, &end, &header_size, &abbreviations, NULL, NULL);
        if (result)
            return result < 0 ? error_damaged_dwarf(index) : NULL;
        if (abbreviations != previous_abbreviations)
            shows_names = abbreviations_show_names(index->abbreviations, abbreviations);
        previous_abbreviations = abbreviations;

        index->extents = arena_grow(arena, index->extents, index->count, sizeof *index->extents);
        index->extents[index->count++] = (struct unit_extent){
            .start = start,
            .first_die = start + header_size,
            .end = end,
            .shows_its_names = shows_names && index->strings.size && end <= index->info.size,
        };
        start = end;
    }
}

/* The linker stores "open" as the tail of "do_open", so every occurrence has its own offset. */
static void add_spellings(const struct unit_index *index, struct arena *arena, const char *name,
                          struct pattern_set *spellings)
{
    size_t size = strlen(name) + 1;
    pattern_set_add(spellings, arena, name, size);
    struct bytes strings = index->strings;
    for (size_t from = 0; from < strings.size;) {
        const uint8_t *found = memmem(strings.data + from, strings.size - from, name, size);
        if (!found)
            break;
        uint32_t offset = htole32((uint32_t)(found - strings.data));
        pattern_set_add(spellings, arena, &offset, sizeof offset);
        from = (size_t)(found - strings.data) + size;
    }
}

static struct error *open_unit(const struct unit_index *index, const struct unit_extent *extent,
                               Dwarf_Die *unit)
{
    uint8_t type;
    Dwarf_Die split;
    if (!dwarf_offdie(index->dwarf, extent->first_die, unit) ||
        dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        dwarf_tag(unit) <= 0)
        return error_damaged_dwarf(index);
    if (type != DW_UT_skeleton)
        return NULL;
    if (!split.addr) {
        const char *name = die_string(unit, DW_AT_dwo_name);
        name = name ? name : die_string(unit, DW_AT_GNU_dwo_name);
        return error_hint(error_create(ERROR_FAILED, "the DWARF in %s needs %s, which is missing",
                                       index->path, name ? name : "a .dwo file"),
                          "put it back, or compile without -gsplit-dwarf");
    }
    *unit = split;
    return NULL;
}

struct error *units_that_may_name(struct unit_index *index, struct arena *arena, const char *name,
                                  struct units *units)
{
    struct pattern_set spellings = {0};
    if (name)
        add_spellings(index, arena, name, &spellings);

    *units = (struct units){0};
    for (size_t i = 0; i < index->count; i++) {
        const struct unit_extent *extent = &index->extents[i];
        if (name && extent->shows_its_names &&
            !pattern_set_occurs_in(&spellings, (struct bytes){index->info.data + extent->start,
                                                              extent->end - extent->start}))
            continue;
        units->dies = arena_grow(arena, units->dies, units->count, sizeof(Dwarf_Die));
        TRY(open_unit(index, extent, &units->dies[units->count++]));
    }
    return NULL;
}

struct error *units_that_may_include(struct unit_index *index, struct arena *arena,
                                     const char *base_name, struct units *units)
{
    (void)base_name;
    return units_that_may_name(index, arena, NULL, units);
}

struct unit_range {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the highest end up to here */
    const struct unit_extent *extent;
};

static int by_start(const void *left, const void *right)
{
    return COMPARE(((const struct unit_range *)left)->start,
                   ((const struct unit_range *)right)->start);
}

static struct error *list_ranges(struct unit_index *index)
{
    index->ranges = arena_grow(index->arena, NULL, 0, sizeof *index->ranges);
    for (size_t i = 0; i < index->count; i++) {
        Dwarf_Die unit;
        Dwarf_Addr base;
        struct unit_range range = {.extent = &index->extents[i]};
        if (!dwarf_offdie(index->dwarf, range.extent->first_die, &unit))
            return error_damaged_dwarf(index);
        for (ptrdiff_t next = 0;
             (next = dwarf_ranges(&unit, next, &base, &range.start, &range.end)) > 0;) {
            if (range.start <= 1)
                continue;
            index->ranges =
                arena_grow(index->arena, index->ranges, index->range_count, sizeof range);
            index->ranges[index->range_count++] = range;
        }
    }
    qsort(index->ranges, index->range_count, sizeof *index->ranges, by_start);
    for (size_t i = 0; i < index->range_count; i++)
        index->ranges[i].reach = LARGER(index->ranges[i].end, i ? index->ranges[i - 1].reach : 0);
    return NULL;
}

struct error *unit_at_address(struct unit_index *index, uint64_t address, Dwarf_Die *unit)
{
    *unit = (Dwarf_Die){0};
    if (index->count && !index->ranges)
        TRY(list_ranges(index));
    size_t after = 0;
    for (size_t high = index->range_count; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (index->ranges[middle].start <= address)
            after = middle + 1;
        else
            high = middle;
    }
    for (size_t i = after; i-- > 0 && index->ranges[i].reach > address;) {
        if (index->ranges[i].end > address)
            return open_unit(index, index->ranges[i].extent, unit);
    }
    return NULL;
}
