/* The search by address. .debug_aranges answers the first few questions cheaply, but it may be
 * absent or cover only some units, so the units' own ranges have the last word. */
#include "image/units.h"

#include <stdlib.h>

#include "base/sorted.h"
#include "image/abbreviations.h"

enum {
    QUERIES_WORTH_A_TABLE = 500,
    /* The linker leaves the ranges of code that it discarded at 0 or 1. */
    LOWEST_ADDRESS = 2,
};

struct unit_range {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the highest end up to here */
    struct unit_extent *unit;
};

static struct unit_extent *ask_aranges(const struct unit_index *index, uint64_t address)
{
    Dwarf_Aranges *table;
    size_t count;
    Dwarf_Addr start;
    Dwarf_Off offset;
    Dwarf_Die entry;
    if (dwarf_getaranges(index->files.dwarf, &table, &count) != 0 ||
        dwarf_getarangeinfo(dwarf_getarange_addr(table, address), &start, NULL, &offset) != 0 ||
        start < LOWEST_ADDRESS || !dwarf_offdie(index->files.dwarf, offset, &entry) ||
        dwarf_haspc(&entry, address) != 1)
        return NULL;
    return unit_table_find(index, index->own, offset);
}

static int by_start(const void *left, const void *right)
{
    const struct unit_range *a = left;
    const struct unit_range *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start)
                                : COMPARE(b->unit->start, a->unit->start);
}

static struct error *list_ranges(struct unit_index *index)
{
    TRY(unit_table_survey(index));
    struct unit_range *ranges = arena_grow(index->arena, NULL, 0, sizeof *ranges);
    size_t count = 0;
    for (size_t i = 0; i < index->count; i++) {
        struct unit_range range = {.unit = index->extents[i]};
        if (range.unit->section != index->own || !range.unit->is_compilation)
            continue;
        Dwarf_Die entry;
        Dwarf_Addr base;
        ptrdiff_t next = 0;
        TRY(unit_entry(range.unit, range.unit->first_die, &entry));
        while ((next = dwarf_ranges(&entry, next, &base, &range.start, &range.end)) > 0) {
            if (range.start < LOWEST_ADDRESS)
                continue;
            ranges = arena_grow(index->arena, ranges, count, sizeof range);
            ranges[count++] = range;
        }
        if (next < 0)
            return error_damaged_dwarf(index->files.path, "a unit's addresses cannot be read (%s)",
                                       dwarf_errmsg(-1));
    }
    qsort(ranges, count, sizeof *ranges, by_start);
    for (size_t i = 0; i < count; i++)
        ranges[i].reach = LARGER(ranges[i].end, i ? ranges[i - 1].reach : 0);
    index->ranges = ranges;
    index->range_count = count;
    return NULL;
}

static struct unit_extent *ask_ranges(const struct unit_index *index, uint64_t address)
{
    size_t after = COUNT_UP_TO(index->ranges, index->range_count, start, address);
    for (size_t i = after; i-- > 0 && index->ranges[i].reach > address;) {
        if (index->ranges[i].end > address)
            return index->ranges[i].unit;
    }
    return NULL;
}

static struct error *open_unit(struct unit_index *index, struct unit_extent *extent,
                               Dwarf_Die *unit)
{
    unit_survey(extent);
    TRY(unit_damage(extent));
    if (extent->is_skeleton) {
        TRY(unit_table_add_split(index, extent));
        extent = extent->split;
    }
    struct units opened;
    if (!extent->is_checked)
        TRY(units_open(index->arena, &extent, 1, &opened));
    TRY(unit_entry(extent, extent->first_die, unit));
    return unit_check_lines(index, unit);
}

struct error *unit_at_address(struct unit_index *index, uint64_t address, Dwarf_Die *unit)
{
    *unit = (Dwarf_Die){0};
    if (index->count == 0)
        return NULL;
    struct unit_extent *extent = NULL;
    if (!index->ranges && ++index->address_queries < QUERIES_WORTH_A_TABLE)
        extent = ask_aranges(index, address);
    if (!extent && !index->ranges)
        TRY(list_ranges(index));
    if (!extent)
        extent = ask_ranges(index, address);
    return extent ? open_unit(index, extent, unit) : NULL;
}
