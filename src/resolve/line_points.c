#include "resolve/line_points.h"

#include <inttypes.h>
#include <limits.h>

#include "base/buffer.h"
#include "base/table.h"
#include "image/source.h"
#include "resolve/function.h"
#include "resolve/line_runs.h"
#include "resolve/passage.h"

enum {
    NEARBY_EACH_WAY = 3
};

struct line_search {
    struct point_search *search;
    struct body body;       /* the last one that was looked at */
    struct instances calls; /* for the lines that open a function */
    struct table opened;    /* the DIEs of those */
    struct table doubts;    /* about source files, that have been given */
};

static void line_search_deinit(struct line_search *lines)
{
    body_deinit(&lines->body);
}

static bool is_on(struct unit_line a, const char *file, unsigned line)
{
    return a.line == line && a.file == file;
}

/* The functions that a line opens. One macro can declare several on one line. */
struct opening {
    unsigned declared_line; /* 0 if it opens none */
    const char *name;       /* NULL for all that are declared there */
};

static bool starts_on(const struct unit_code *code, struct copy whole, const char *file,
                      unsigned line)
{
    /* The function before may have left a row at the same address. */
    size_t row = unit_code_row_from(code, whole.function_entry);
    while (row < code->row_count && !code->rows[row].is_statement && !code->rows[row].is_last)
        row++;
    return !whole.is_inlined && row < code->row_count && code->rows[row].line == line &&
           code->rows[row].file == file && !copy_is_fragment(code->image, &whole);
}

/* Only out-of-line code has a row for the opening brace, yet that line runs in every copy. */
static struct opening opening_at(const struct passage *passage, unsigned line)
{
    for (size_t i = 0; i < passage->unit_count; i++) {
        const struct unit_code *code = passage->units[i].code;
        const char *file = passage->units[i].file;
        for (size_t j = 0; j < code->copy_count; j++) {
            struct copy copy = code->copies[j].copy;
            struct unit_line declared = code->copies[j].declared;
            if (!copy.function.addr || declared.file != file || declared.line > line ||
                (code->copies[j].is_nested &&
                 !die_is_named(&copy.die, passage->function ? passage->dwarf_name : "")))
                continue;
            if (declared.line == line)
                return (struct opening){line, passage->dwarf_name};
            if (starts_on(code, copy, file, line))
                return (struct opening){declared.line, passage->function
                                                           ? passage->dwarf_name
                                                           : dwarf_diename(&copy.die)};
        }
    }
    return (struct opening){0};
}

static void add_calls(struct line_search *lines, const struct passage *passage,
                      struct passage_unit unit, struct opening opening)
{
    struct point_search *search = lines->search;
    for (size_t i = 0; i < unit.code->copy_count; i++) {
        struct copy copy = unit.code->copies[i].copy;
        struct instance instance;
        if (is_on(unit.code->copies[i].declared, unit.file, opening.declared_line) &&
            (!opening.name || die_is_named(&copy.die, opening.name)) &&
            function_entry_of(search->image, &copy, &instance) &&
            table_add(&lines->opened, search->arena, &copy.die.addr, sizeof copy.die.addr)) {
            instance.name = passage->function ? passage->function : instance.name;
            instance.position.is_relative = passage->function != NULL;
            instances_add(&lines->calls, search->arena, instance);
        }
    }
}

static void find_first_column(struct passage_unit unit, struct line_query *query)
{
    const struct unit_code *code = unit.code;
    for (const struct row *row = code->rows; row < code->rows + code->row_count; row++) {
        if (row->is_statement && row->line == query->line.line && row->file == unit.file &&
            code->copies[unit_code_function_at(code, row->address)].marks_statements) {
            query->first_column = SMALLER(query->first_column, row->column);
            query->is_marked = true;
        }
    }
}

static void add_runs(struct line_search *lines, const struct unit_code *code,
                     const struct line_query *query)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    bool *has_line = arena_alloc(&scratch, code->copy_count);
    for (const struct row *row = code->rows; row < code->rows + code->row_count; row++) {
        if (is_on(query->line, row->file, row->line))
            has_line[unit_code_function_at(code, row->address)] = true;
    }
    for (const struct unit_copy *copy = code->copies; copy < code->copies + code->copy_count;
         copy++) {
        size_t function = is_on(copy->called, query->line.file, query->line.line)
                              ? unit_code_function_at(code, copy->copy.function_entry)
                              : UNIT_CODE_NONE;
        if (function != UNIT_CODE_NONE)
            has_line[function] = true;
    }
    for (size_t i = 0; i < code->copy_count; i++) {
        if (has_line[i]) {
            body_load(&lines->body, code, i);
            line_runs_add(&lines->body, query, &lines->search->found, lines->search->arena);
        }
    }
}

/* With no blocks or copies to go by, a function's first row for the line stands for it. */
static void add_bare_runs(struct point_search *search, const struct unit_code *code,
                          const struct line_query *query)
{
    const struct symbol *previous = NULL;
    for (const struct row *row = code->bare_rows; row < code->bare_rows + code->bare_row_count;
         row++) {
        if (!is_on(query->line, row->file, row->line))
            continue;
        const struct symbol *symbol =
            symbols_containing(&search->image->symbols, row->address, query->function);
        if (symbol != previous && (!query->function || symbol_is_function(symbol, query->function)))
            instances_add(&search->found, search->arena,
                          (struct instance){.kind = INSTANCE_UNDESCRIBED,
                                            .name = function_of_symbol(search->arena, symbol),
                                            .position = {.kind = POSITION_LINE, .line = row->line},
                                            .entry = {.address = row->address},
                                            .function_entry = symbol->address,
                                            .may_be_inexact = true});
        previous = symbol;
    }
}

static struct error *add_line(struct line_search *lines, const struct passage *passage,
                              unsigned line)
{
    struct point_search *search = lines->search;
    struct opening opening = opening_at(passage, line);
    struct line_query query = {
        .line.line = line, .function = passage->dwarf_name, .first_column = UINT_MAX};
    for (size_t i = 0; i < passage->unit_count; i++)
        find_first_column(passage->units[i], &query);

    size_t first = search->found.count;
    for (size_t i = 0; i < passage->unit_count; i++) {
        query.line.file = passage->units[i].file;
        if (opening.declared_line)
            add_calls(lines, passage, passage->units[i], opening);
        else
            add_runs(lines, passage->units[i].code, &query);
        add_bare_runs(search, passage->units[i].code, &query);
    }
    for (size_t i = first; i < search->found.count; i++) {
        struct instance *instance = &search->found.items[i];
        instance->name = passage->function ? passage->function : instance->name;
        instance->position.file = passage->path;
        instance->position.is_relative = passage->function != NULL;
    }
    return point_check_site_count(search, search->found.count + lines->calls.count);
}

/* As the user would type it after the colon, and as the editor shows it. */
static void add_line_number(struct buffer *out, const struct passage *passage, uint64_t line)
{
    buffer_add_text(out, out->length ? ", " : "");
    if (passage->function)
        buffer_printf(out, "%s:%" PRIu64 " (line %" PRIu64 ")", passage->function,
                      line - passage->first_line, line);
    else
        buffer_add_unsigned(out, line);
}

static struct error *hint_at_nearby_lines(struct error *error, const struct passage *passage,
                                          uint64_t line)
{
    uint64_t from = SMALLER(line, (uint64_t)passage->last_line + 1);
    for (unsigned seen = 0; from > passage->first_line && seen < NEARBY_EACH_WAY;)
        seen += passage_has_code(passage, --from);
    CLEANUP(buffer_deinit) struct buffer list = {0};
    for (unsigned after = 0; from <= passage->last_line && after < NEARBY_EACH_WAY; from++) {
        if (passage_has_code(passage, from) && from != line) {
            add_line_number(&list, passage, from);
            after += from > line;
        }
    }
    if (list.length)
        return error_hint(error, "nearby lines with code: %s", buffer_text(&list));
    return error_hint(error, "no line of %s has code here", passage->path);
}

static uint64_t absolute_line(const struct passage *passage, uint64_t number)
{
    return passage->function ? passage->first_line + number : number;
}

static struct error *explain_no_code(const struct point_search *search,
                                     const struct passage *passage)
{
    const struct point_spec *point = search->point;
    uint64_t line = absolute_line(passage, point->number);
    struct error *error =
        passage->function && line > passage->last_line
            ? error_at(ERROR_NOT_FOUND, point->span,
                       "no code at %s:%" PRIu64 ": %s ends at line %u", passage->path, line,
                       passage->function, passage->last_line)
            : error_at(ERROR_NOT_FOUND, point->span, "no code at %s:%" PRIu64, passage->path, line);
    hint_at_nearby_lines(error, passage, line);
    if (passage->function && line > passage->last_line && passage_has_code(passage, point->number))
        error_hint(error,
                   "the number counts from the function; for a line of the file, write %s:%" PRIu64,
                   passage->path, point->number);
    return error;
}

/* A glob matches many functions that are too short, but a name in braces was meant. */
static void warn_if_named(struct point_search *search, const struct passage *passage, uint64_t line)
{
    const struct patterns *names = &search->point->names;
    for (size_t i = 0; passage->function && names->count > 1 && i < names->count; i++) {
        if (!names->items[i].is_glob && strcmp(names->items[i].text, passage->function) == 0)
            strings_add(&search->warnings, search->arena,
                        arena_printf(search->arena, "%s is not traced: no code at %s:%" PRIu64,
                                     passage->function, passage->path, line));
    }
}

static struct error *find_numbered(struct line_search *lines, const struct passages *passages)
{
    const struct passage *likeliest = passages->items[0];
    for (size_t i = 0; i < passages->count; i++) {
        const struct passage *passage = passages->items[i];
        uint64_t line = absolute_line(passage, lines->search->point->number);
        size_t earlier = lines->search->found.count + lines->calls.count;
        if (passage_has_code(passage, line) || line == passage->first_line)
            TRY(add_line(lines, passage, (unsigned)line));
        if (lines->search->found.count + lines->calls.count == earlier)
            warn_if_named(lines->search, passage, line);
        likeliest = likeliest->last_line ? likeliest : passage;
    }
    if (lines->search->found.count || lines->calls.count)
        return NULL;
    return explain_no_code(lines->search, likeliest);
}

struct codeless_match {
    const struct passage *passage;
    unsigned line;
};

static struct error *match_passage(struct line_search *lines, const struct passage *passage,
                                   struct codeless_match *codeless)
{
    struct point_search *search = lines->search;
    struct source source;
    Dwarf_Die unit = passage->unit;
    struct error *error = source_load(search->image, &unit, passage->path_in_dwarf, &source);
    if (error)
        return error_underline(error, search->point->span);
    if (source.doubt &&
        table_add(&lines->doubts, search->arena, source.doubt, strlen(source.doubt)))
        strings_add(&search->warnings, search->arena, source.doubt);

    size_t last =
        passage->function ? SMALLER(passage->last_line, source.line_count) : source.line_count;
    for (unsigned line = passage->first_line; line <= last; line++) {
        if (!lazy_pattern_matches(search->point->lazy_pattern, source.lines[line - 1]))
            continue;
        if (passage_has_code(passage, line))
            TRY(add_line(lines, passage, line));
        if (!codeless->passage)
            *codeless = (struct codeless_match){passage, line};
    }
    return NULL;
}

static struct error *find_matching(struct line_search *lines, const struct passages *passages)
{
    const struct point_spec *point = lines->search->point;
    struct codeless_match codeless = {0};
    for (size_t i = 0; i < passages->count; i++) {
        if (passages->items[i]->last_line)
            TRY(match_passage(lines, passages->items[i], &codeless));
    }
    if (lines->search->found.count || lines->calls.count)
        return NULL;
    if (codeless.passage)
        return hint_at_nearby_lines(error_at(ERROR_NOT_FOUND, point->span,
                                             "the pattern matches %s:%u, but no line with code",
                                             codeless.passage->path, codeless.line),
                                    codeless.passage, codeless.line);
    struct error *error = error_at(ERROR_NOT_FOUND, point->span, "no line of %s matches '%s'",
                                   point->function, point->lazy_pattern);
    return error_hint(error,
                      "a pattern must match a whole line, spaces aside: put * at its ends. "
                      "-L %s shows the lines",
                      point->function);
}

struct error *line_points_find(struct point_search *search)
{
    struct passages passages;
    TRY(passages_find(search, &passages));
    if (passages.count == 0)
        return NULL;
    CLEANUP(line_search_deinit) struct line_search lines = {.search = search};
    TRY(search->point->kind == POINT_LINE ? find_numbered(&lines, &passages)
                                          : find_matching(&lines, &passages));
    function_entries_refine(search, &lines.calls);
    return NULL;
}
