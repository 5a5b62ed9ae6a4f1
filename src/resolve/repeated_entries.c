#include "resolve/repeated_entries.h"

#include <dwarf.h>

#include "base/table.h"
#include "image/die.h"
#include "resolve/lines.h"

/* An entry is a statement at the function's declaration, followed by its first statement. The
 * pair is needed because everything in a macro's expansion has one position. */
struct entry_mark {
    struct source_position declaration;
    struct source_position first_statement;
};

struct copies {
    const struct instances *stated; /* of the functions that are declared on one line */
    struct instances *repeats;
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
    for (size_t i = 0; i < copies->stated->count; i++) {
        struct code_point entry = copies->stated->items[i].entry;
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
    for (size_t i = 0; i < copies->stated->count; i++) {
        struct instance *copy = &copies->stated->items[i];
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
    instances_add(copies->repeats, arena, repeat);
}

static unsigned declaration_line(const struct instance *instance)
{
    Dwarf_Die die = instance->die;
    return (unsigned)die_number(&die, DW_AT_decl_line, 0);
}

void repeated_entries_add(const struct instances *stated, struct instances *repeats,
                          struct arena *arena)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct table by_line = {0};
    Dwarf_Die unit = {0};
    for (size_t i = 0; i < stated->count; i++) {
        struct instance *instance = &stated->items[i];
        unsigned line = declaration_line(instance);
        void **group = table_at(&by_line, &scratch, &line, sizeof line);
        *group = *group ? *group : arena_alloc(&scratch, sizeof(struct instances));
        instances_add(*group, &scratch, *instance);
        if (instance->kind == INSTANCE_INLINED &&
            dwarf_hasattr(&instance->die, DW_AT_GNU_entry_view))
            unit = die_unit(&instance->function);
    }
    struct copies copies = {.repeats = repeats,
                            .lines = unit.addr ? lines_of(&unit) : (struct lines){0}};
    for (size_t row = 0; row < copies.lines.count; row++) {
        unsigned line = lines_statement_line(&copies.lines, row);
        copies.stated = line ? table_get(&by_line, &line, sizeof line) : NULL;
        if (copies.stated)
            add_entry(&copies, arena, row);
    }
}
