#include "resolve/unit_code.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/sorted.h"
#include "base/table.h"
#include "resolve/lines.h"
#include "resolve/source_path.h"

struct function_range {
    uint64_t start;
    uint64_t end;
    size_t function;
};

struct loader {
    struct unit_code *code;
    struct arena *arena;
    struct table files;     /* from libdw's pointer for a path to the unit's */
    size_t previous;        /* the copy that was added last */
    uint64_t discarded_end; /* the code that the linker discarded seems to lie below this */
};

struct error *unit_code_open(struct unit_code *code, struct arena *arena, const struct image *image,
                             Dwarf_Die unit)
{
    *code = (struct unit_code){.image = image, .unit = unit};
    TRY(unit_check_lines(&image->units, &unit));
    /* By way of a row, since a split unit has a second list of files that no row refers to. */
    struct lines lines = lines_of(&unit);
    Dwarf_Files *files;
    size_t index;
    if (lines.count == 0 || dwarf_line_file(dwarf_onesrcline(lines.rows, 0), &files, &index) != 0)
        return NULL;

    struct table seen = {0};
    const char *spelling;
    for (size_t i = 0; (spelling = dwarf_filesrc(files, i, NULL, NULL)); i++) {
        const char *path = source_path_full(arena, &unit, spelling);
        if (!table_add(&seen, arena, path, strlen(path)))
            continue;
        code->files = arena_grow(arena, code->files, code->file_count, sizeof *code->files);
        code->files[code->file_count++] = (struct unit_file){path, spelling};
    }
    return NULL;
}

const char *unit_code_file(const struct unit_code *code, const char *path)
{
    const char *similar = NULL;
    for (size_t i = 0; i < code->file_count; i++) {
        if (strcmp(code->files[i].path, path) == 0)
            return code->files[i].path;
        if (!similar && source_paths_agree(code->files[i].path, path))
            similar = code->files[i].path;
    }
    return similar;
}

/* `spelling` is from the unit of `die`. */
static const char *file_for(struct loader *loader, Dwarf_Die *die, const char *spelling)
{
    if (!spelling)
        return NULL;
    void **file = table_at(&loader->files, loader->arena, &spelling, sizeof spelling);
    if (!*file) {
        const char *path = source_path_full(loader->arena, die, spelling);
        const char *own = unit_code_file(loader->code, path);
        *file = (void *)(own ? own : path);
    }
    return *file;
}

static struct unit_line line_for(struct loader *loader, Dwarf_Die *die,
                                 struct source_position position)
{
    return (struct unit_line){file_for(loader, die, position.file), position.line};
}

static void add_ranges(struct unit_code *code, struct arena *arena, Dwarf_Die *function)
{
    struct function_range range = {.function = code->copy_count};
    Dwarf_Addr base;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(function, next, &base, &range.start, &range.end)) > 0;) {
        code->ranges = arena_grow(arena, code->ranges, code->range_count, sizeof range);
        code->ranges[code->range_count++] = range;
    }
}

static void add_copy(void *context, struct copy *copy)
{
    struct loader *loader = context;
    struct unit_code *code = loader->code;
    Dwarf_Die origin = die_origin(&copy->die);
    struct unit_copy added = {.copy = *copy,
                              .parent = loader->previous,
                              .end = code->copy_count + 1,
                              .declared = line_for(loader, &origin, die_declared_at(&copy->die))};
    /* clang describes a lambda apart from the function around it. */
    added.is_nested =
        (!copy->is_inlined && copy->outer.addr) || die_is_named(&copy->die, "operator()");
    if (copy->is_inlined)
        added.called = line_for(loader, &copy->die, die_called_at(&copy->die));
    else if (copy->function.addr)
        add_ranges(code, loader->arena, &copy->die);
    Dwarf_Addr end;
    if (copy->is_discarded && copy->function_entry == 0 && dwarf_highpc(&copy->die, &end) == 0)
        loader->discarded_end = LARGER(loader->discarded_end, end);

    while (added.parent != UNIT_CODE_NONE && code->copies[added.parent].copy.depth >= copy->depth)
        added.parent = code->copies[added.parent].parent;
    for (size_t i = added.parent; i != UNIT_CODE_NONE; i = code->copies[i].parent)
        code->copies[i].end = added.end;
    code->copies = arena_grow(loader->arena, code->copies, code->copy_count, sizeof added);
    loader->previous = code->copy_count++;
    code->copies[loader->previous] = added;
}

/* A long discarded function's rows reach the addresses of live code, and libdw mixes them in. */
static bool fits_function(const struct unit_code *code, size_t function, struct unit_line line)
{
    unsigned first;
    unsigned end;
    unit_code_extent(code, line, &first, &end);
    for (size_t i = function; i < code->copies[function].end; i++) {
        if (code->copies[i].declared.file == line.file && code->copies[i].declared.line == first)
            return true;
    }
    return first == 0;
}

static void add_bare_row(struct loader *loader, const struct lines *lines, size_t index)
{
    struct unit_code *code = loader->code;
    uint64_t address = lines_address(lines, index);
    /* Discarded code without an entry would have rows here too, beginning at 0. */
    if (lines_address(lines, 0) == 0 || !lines_statement_line(lines, index) ||
        !symbols_containing(&code->image->symbols, address, NULL))
        return;
    struct unit_line line = line_for(loader, &code->unit, lines_position(lines, index));
    code->bare_rows =
        arena_grow(loader->arena, code->bare_rows, code->bare_row_count, sizeof(struct row));
    code->bare_rows[code->bare_row_count++] =
        (struct row){.address = address, .file = line.file, .line = line.line};
}

/* Without marks, every row that moves to another position counts as a statement. */
static bool shows_marks(const struct row *previous, const struct row *row)
{
    if (row->is_statement)
        return row->view >= 2;
    return row->view || row->line != previous->line || row->column != previous->column;
}

static void add_rows(struct loader *loader)
{
    struct unit_code *code = loader->code;
    struct lines lines = lines_of(&code->unit);
    code->rows = arena_alloc(loader->arena, lines.count * sizeof *code->rows);
    struct row *previous = NULL;
    size_t previous_function = UNIT_CODE_NONE;
    bool may_mark = die_is_from_gcc(&code->unit) && !die_is_unoptimized(&code->unit);
    for (size_t i = 0; i < lines.count; i++) {
        uint64_t address = lines_address(&lines, i);
        size_t function = unit_code_function_at(code, address);
        if (function == UNIT_CODE_NONE)
            add_bare_row(loader, &lines, i);
        if (lines_ends_code(&lines, i) || function == UNIT_CODE_NONE)
            continue;
        struct source_position position = lines_position(&lines, i);
        struct unit_line line = line_for(loader, &code->unit, position);
        if (address < loader->discarded_end && !fits_function(code, function, line))
            continue;
        struct row *row = &code->rows[code->row_count++];
        *row = (struct row){.address = address,
                            .file = line.file,
                            .line = position.line,
                            .column = position.column,
                            .is_statement = lines_statement_line(&lines, i) != 0,
                            .is_last = true};
        if (previous && previous->address == address) {
            previous->is_last = false;
            row->view = previous->view + 1;
        }
        if (may_mark && previous && function == previous_function && shows_marks(previous, row))
            code->copies[function].marks_statements = true;
        previous = row;
        previous_function = function;
    }
}

static int by_start(const void *left, const void *right)
{
    const struct function_range *a = left;
    const struct function_range *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->function, a->function);
}

void unit_code_load(struct unit_code *code, struct arena *arena)
{
    struct loader loader = {.code = code, .arena = arena, .previous = UNIT_CODE_NONE};
    copies_walk(code->image, &code->unit, add_copy, &loader);
    if (code->range_count)
        qsort(code->ranges, code->range_count, sizeof *code->ranges, by_start);
    add_rows(&loader);
}

size_t unit_code_function_at(const struct unit_code *code, uint64_t address)
{
    size_t after = COUNT_UP_TO(code->ranges, code->range_count, start, address);
    return after && address < code->ranges[after - 1].end ? code->ranges[after - 1].function
                                                          : UNIT_CODE_NONE;
}

size_t unit_code_row_from(const struct unit_code *code, uint64_t address)
{
    return address ? COUNT_UP_TO(code->rows, code->row_count, address, address - 1) : 0;
}

void unit_code_extent(const struct unit_code *code, struct unit_line line, unsigned *first,
                      unsigned *end)
{
    *first = 0;
    *end = UINT_MAX;
    for (const struct unit_copy *copy = code->copies; copy < code->copies + code->copy_count;
         copy++) {
        if (copy->declared.file != line.file || copy->is_nested)
            continue;
        if (copy->declared.line <= line.line)
            *first = LARGER(*first, copy->declared.line);
        else
            *end = SMALLER(*end, copy->declared.line);
    }
}
