#include "resolve/repeated_entries.h"

#include <dwarf.h>

#include "image/die.h"
#include "resolve/lines.h"

/* An entry is a statement at the function's declaration, followed by its first statement. The
 * pair is needed because everything in a macro's expansion has one position. */
struct entry_mark {
    struct source_position declaration;
    struct source_position first_statement;
};

struct copies {
    struct instances *instances;
    size_t first;
    size_t end;
    struct lines lines;
};

static bool read_mark(const struct lines *lines, size_t row, struct entry_mark *mark)
{
    size_t next = lines_next_statement(lines, row);
    if (next == lines->count)
        return false;
    *mark = (struct entry_mark){lines_position(lines, row), lines_position(lines, next)};
    return !source_position_equal(mark->declaration, mark->first_statement);
}

static bool is_copy_with_mark(const struct copies *copies, struct instance *copy,
                              const struct entry_mark *wanted)
{
    struct entry_mark mark;
    size_t row = lines_find(&copies->lines, copy->entry);
    return copy->kind == INSTANCE_INLINED && row < copies->lines.count &&
           read_mark(&copies->lines, row, &mark) &&
           source_position_equal(mark.declaration, die_declared_at(&copy->die)) &&
           source_position_equal(mark.declaration, wanted->declaration) &&
           source_position_equal(mark.first_statement, wanted->first_statement);
}

static bool is_known_entry(const struct copies *copies, struct code_point point)
{
    for (size_t i = copies->first; i < copies->end; i++) {
        struct code_point entry = copies->instances->items[i].entry;
        if (entry.address == point.address && entry.view == point.view)
            return true;
    }
    return false;
}

/* A call binds its parameters just before its entry, which tells it from its neighbours. */
static bool binds_parameter_at(Dwarf_Die *copy, struct code_point point)
{
    FOR_EACH_CHILD (child, copy) {
        struct dwarf_expression expression;
        if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
            location_list_select(&child, DW_AT_location, point, &expression) == STATUS_OK &&
            expression.starts_here && expression.start_view <= point.view)
            return true;
    }
    return false;
}

static void add_entry(struct copies *copies, struct arena *arena, size_t row)
{
    struct entry_mark mark;
    struct code_point point = lines_point(&copies->lines, row);
    if (is_known_entry(copies, point) || !read_mark(&copies->lines, row, &mark))
        return;

    struct instance repeat = {0};
    size_t candidates = 0;
    size_t binding = 0;
    for (size_t i = copies->first; i < copies->end; i++) {
        struct instance *copy = &copies->instances->items[i];
        if (dwarf_haspc(&copy->function, point.address) != 1 ||
            !is_copy_with_mark(copies, copy, &mark))
            continue;
        bool binds = binds_parameter_at(&copy->die, point);
        if (binds || candidates == 0)
            repeat = *copy;
        binding += binds;
        candidates++;
    }
    if (candidates == 0)
        return;
    repeat.entry = point;
    repeat.locations_unknown = candidates > 1 && binding != 1;
    instances_add(copies->instances, arena, repeat);
}

static bool is_on_a_declaration(const struct copies *copies, const unsigned *lines, size_t row)
{
    unsigned line = lines_statement_line(&copies->lines, row);
    for (size_t i = 0; line && i < copies->end - copies->first; i++) {
        if (lines[i] == line)
            return true;
    }
    return false;
}

void repeated_entries_add(struct instances *instances, size_t first, struct arena *arena,
                          Dwarf_Die *unit)
{
    struct copies copies = {.instances = instances, .first = first, .end = instances->count};
    unsigned *declaration_lines = arena_alloc(arena, (copies.end - first) * sizeof(unsigned));
    bool any_marked = false;
    for (size_t i = first; i < copies.end; i++) {
        Dwarf_Die *die = &instances->items[i].die;
        if (instances->items[i].kind == INSTANCE_INLINED &&
            dwarf_hasattr(die, DW_AT_GNU_entry_view)) {
            declaration_lines[i - first] = (unsigned)die_number(die, DW_AT_decl_line, 0);
            any_marked = true;
        }
    }
    if (!any_marked)
        return;
    copies.lines = lines_of(unit);
    for (size_t row = 0; row < copies.lines.count; row++) {
        if (is_on_a_declaration(&copies, declaration_lines, row))
            add_entry(&copies, arena, row);
    }
}
