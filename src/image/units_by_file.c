/* The search by source file. The header of a line table lists each file as text or as the offset
 * of a string, so its bytes can be scanned without running the table's program. */
#include "image/units.h"

#include <inttypes.h>

#include "base/scan.h"
#include "image/die.h"
#include "image/elf_file.h"
#include "image/forms.h"

struct error *unit_check_lines(const struct unit_index *index, Dwarf_Die *unit)
{
    Dwarf_Lines *rows;
    size_t count;
    Dwarf_Attribute table;
    if (dwarf_tag(unit) != DW_TAG_compile_unit ||
        !dwarf_attr_integrate(unit, DW_AT_stmt_list, &table) ||
        dwarf_getsrclines(unit, &rows, &count) == 0)
        return NULL;
    const char *cause = dwarf_errmsg(-1);
    const char *name = die_string(unit, DW_AT_name);
    return error_damaged_dwarf(index->files.path, "the line table of %s cannot be read (%s)",
                               name ? name : "a unit", cause);
}

/* A table may point at "lib/io.c", and at any tail of it, such as "b/io.c". */
static void add_spellings(struct pattern_set *patterns, struct arena *arena, struct bytes strings,
                          struct bytes name)
{
    for (size_t at = 0; (at = bytes_find(strings, at, name)) < strings.size; at += name.size) {
        size_t first = at;
        while (first > 0 && strings.data[at - 1] == '/' && strings.data[first - 1] != '\0')
            first--;
        for (size_t offset = first; offset <= at; offset++) {
            uint32_t bytes = htole32((uint32_t)offset);
            pattern_set_add(patterns, arena, &bytes, sizeof bytes);
        }
    }
}

/* Empty if the table is damaged. */
static struct bytes part_with_files(struct bytes section, uint64_t offset)
{
    uint8_t offset_size;
    struct reader reader = {.bytes = section, .position = offset};
    struct reader table = dwarf_contribution(&reader, &offset_size);
    uint64_t version = reader_number(&table, 2);
    if (table.overrun || version < 2 || version > 5)
        return (struct bytes){0};
    /* Before DWARF 5, the program could add files too. */
    if (version < 5)
        return reader_bytes(&table, table.bytes.size - table.position);
    reader_bytes(&table, 2); /* the sizes of an address and a segment */
    return reader_bytes(&table, reader_number(&table, offset_size));
}

struct error *units_that_may_include(struct unit_index *index, struct arena *arena,
                                     const char *base_name, struct units *units)
{
    *units = (struct units){0};
    TRY(unit_table_survey(index));
    if (index->count == 0 || !*base_name)
        return NULL;
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct bytes name = {(const uint8_t *)base_name, strlen(base_name) + 1};
    struct pattern_set *patterns = arena_alloc(&scratch, sizeof *patterns);
    pattern_set_add(patterns, &scratch, name.data, name.size);
    add_spellings(patterns, &scratch, index->own->line_strings, name);
    add_spellings(patterns, &scratch, index->own->strings, name);

    struct bytes tables = elf_section_bytes(dwarf_getelf(index->files.dwarf), ".debug_line");
    struct unit_extent **found = arena_alloc(&scratch, index->count * sizeof(struct unit_extent *));
    size_t count = 0;
    for (size_t i = 0; i < index->count; i++) {
        struct unit_extent *unit = index->extents[i];
        if (unit->section != index->own || !unit->is_compilation || !unit->has_lines)
            continue;
        struct bytes files = part_with_files(tables, unit->lines);
        if (!files.size)
            return error_damaged_dwarf(index->files.path,
                                       "there is no line table at offset %#" PRIx64, unit->lines);
        if (!pattern_set_occurs_in(patterns, files))
            continue;
        if (unit->is_skeleton)
            TRY(unit_table_add_split(index, unit));
        found[count++] = unit->is_skeleton ? unit->split : unit;
    }
    TRY(units_open(arena, found, count, units));
    for (size_t i = 0; i < units->count; i++)
        TRY(unit_check_lines(index, &units->dies[i]));
    return NULL;
}
