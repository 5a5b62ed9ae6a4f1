#include "resolve/passage.h"

#include <limits.h>
#include <string.h>

#include "base/suggest.h"
#include "base/table.h"
#include "resolve/function.h"
#include "resolve/go_scope.h"
#include "resolve/source_path.h"

/* No source file is longer. A larger number is damage, or a generator's #line. */
enum {
    LAST_BELIEVED_LINE = 10 * 1000 * 1000
};

struct finder {
    struct point_search *search;
    struct arena *arena;
    struct passages *passages;
    struct table known;       /* passages, by path, function and first line */
    struct table loaded;      /* struct unit_code, by unit */
    struct strings namesakes; /* files with the wanted base name, in other folders */
    struct table listed_namesakes;
};

static void note_line(struct passage *passage, struct arena *arena, unsigned line)
{
    if (line > LAST_BELIEVED_LINE)
        return;
    size_t count = passage->has_code ? passage->last_line - passage->first_line + 1 : 0;
    for (; count <= line - passage->first_line; count++) {
        passage->has_code = arena_grow(arena, passage->has_code, count, sizeof(bool));
        passage->has_code[count] = false;
    }
    passage->last_line = LARGER(passage->last_line, line);
    passage->has_code[line - passage->first_line] = true;
}

static bool has_instructions(const struct unit_copy *copy)
{
    Dwarf_Die die = copy->copy.die;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
        if (end > start)
            return copy->copy.function.addr != NULL;
    }
    return false;
}

static void note_lines(struct passage *passage, struct arena *arena, struct passage_unit unit)
{
    const struct unit_code *code = unit.code;
    unsigned first = 1;
    unsigned end = UINT_MAX;
    if (passage->function)
        unit_code_extent(code, (struct unit_line){unit.file, passage->first_line}, &first, &end);
    first = passage->first_line;
    for (const struct row *row = code->rows; row < code->rows + code->row_count; row++) {
        if (row->file == unit.file && row->line >= first && row->line < end &&
            (row->is_statement || row->is_last))
            note_line(passage, arena, row->line);
    }
    for (size_t i = 0; i < code->bare_row_count; i++) {
        const struct row *row = &code->bare_rows[i];
        if (row->file == unit.file && row->line >= first && row->line < end)
            note_line(passage, arena, row->line);
    }
    for (const struct unit_copy *copy = code->copies; copy < code->copies + code->copy_count;
         copy++) {
        const struct unit_line lines[] = {copy->declared, copy->called};
        for (size_t i = 0; i < ARRAY_LENGTH(lines); i++) {
            if (lines[i].file == unit.file && lines[i].line >= first && lines[i].line < end &&
                has_instructions(copy))
                note_line(passage, arena, lines[i].line);
        }
    }
}

static const char *spelling_of(const struct unit_code *code, const char *file)
{
    size_t i = 0;
    while (code->files[i].path != file)
        i++;
    return code->files[i].path_in_dwarf;
}

/* `wanted` has its function and first line set. */
static void add_unit(struct finder *finder, struct passage wanted, struct passage_unit unit)
{
    struct arena *arena = finder->arena;
    const char *key = arena_printf(arena, "%u %s %s", wanted.first_line,
                                   wanted.function ? wanted.dwarf_name : "", unit.file);
    void **known = table_at(&finder->known, arena, key, strlen(key));
    if (!*known) {
        struct passages *passages = finder->passages;
        wanted.unit = unit.code->unit;
        wanted.path_in_dwarf = spelling_of(unit.code, unit.file);
        wanted.path = die_shorten_path(&wanted.unit, wanted.path_in_dwarf);
        *known = arena_copy(arena, &wanted, sizeof wanted);
        passages->items =
            arena_grow(arena, passages->items, passages->count, sizeof(struct passage *));
        passages->items[passages->count++] = *known;
    }
    struct passage *passage = *known;
    for (size_t i = passage->unit_count; i-- > 0;) {
        if (passage->units[i].code == unit.code)
            return;
    }
    passage->units = arena_grow(arena, passage->units, passage->unit_count, sizeof unit);
    passage->units[passage->unit_count++] = unit;
    note_lines(passage, arena, unit);
}

static struct error *load_unit(struct finder *finder, Dwarf_Die unit,
                               const struct unit_code **loaded)
{
    void **code = table_at(&finder->loaded, finder->arena, &unit.addr, sizeof unit.addr);
    if (!*code) {
        *code = arena_alloc(finder->arena, sizeof(struct unit_code));
        TRY(unit_code_open(*code, finder->arena, finder->search->image, unit));
        unit_code_load(*code, finder->arena);
    }
    *loaded = *code;
    return NULL;
}

static struct error *explain_no_lines(const struct point_search *search,
                                      const struct instance *instance)
{
    const struct point_spec *point = search->point;
    const char *path = search->image->file.path;
    if (go_is_compiled(search->image, instance))
        return error_hint(error_at(ERROR_FAILED, point->span,
                                   "Go's DWARF does not say where '%s' is declared",
                                   point->function),
                          "name the file instead of the function, as in main.go:12");
    if (!search->image->dwarf)
        return image_hint_no_dwarf(search->image,
                                   error_at(ERROR_FAILED, point->span,
                                            "%s has no DWARF, so the lines of '%s' are unknown",
                                            path, point->function));
    return error_hint(error_at(ERROR_FAILED, point->span,
                               "%s has no DWARF for '%s', so its lines are unknown", path,
                               point->function),
                      "it is assembly, or was compiled without -g; probe it, or an offset into it");
}

static struct error *find_functions(struct finder *finder)
{
    struct instances stated;
    TRY(functions_collect(finder->search, &stated));
    for (size_t i = 0; i < stated.count; i++) {
        struct instance *instance = &stated.items[i];
        if (instance->kind == INSTANCE_UNDESCRIBED)
            continue;
        struct passage_unit unit;
        TRY(load_unit(finder, die_unit(&instance->function), &unit.code));
        const char *path = source_path_of_definition(finder->arena, &instance->die);
        struct passage wanted = {.function = instance->name,
                                 .dwarf_name = dwarf_diename(&instance->die),
                                 .first_line = die_declared_at(&instance->die).line};
        unit.file = path ? unit_code_file(unit.code, path) : NULL;
        if (unit.file && wanted.dwarf_name && wanted.first_line)
            add_unit(finder, wanted, unit);
    }
    return stated.count && !finder->passages->count ? explain_no_lines(finder->search, stated.items)
                                                    : NULL;
}

static void note_namesake(struct finder *finder, struct pattern name, const char *path)
{
    if (strcmp(basename(name.text), basename(path)) == 0 &&
        table_add(&finder->listed_namesakes, finder->arena, path, strlen(path)))
        strings_add(&finder->namesakes, finder->arena, path);
}

static struct error *find_file_in_unit(struct finder *finder, struct pattern name, Dwarf_Die unit,
                                       bool *found)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct unit_code listed;
    TRY(unit_code_open(&listed, &scratch, finder->search->image, unit));
    for (size_t i = 0; i < listed.file_count; i++) {
        if (!source_path_matches(name, listed.files[i].path)) {
            note_namesake(finder, name, arena_strdup(finder->arena, listed.files[i].path));
            continue;
        }
        const struct unit_code *code;
        TRY(load_unit(finder, unit, &code));
        add_unit(finder, (struct passage){.first_line = 1},
                 (struct passage_unit){code, code->files[i].path});
        *found = true;
    }
    return NULL;
}

static struct error *find_file(struct finder *finder, struct pattern name, bool *found)
{
    struct image *image = finder->search->image;
    struct pattern base = name.is_glob ? pattern_from(finder->arena, basename(name.text))
                                       : (struct pattern){.text = basename(name.text)};
    struct units units = {0};
    if (image->dwarf && *base.text)
        TRY(base.is_glob ? units_that_may_name(&image->units, finder->arena, NULL, &units)
                         : units_that_may_include(&image->units, finder->arena, base.text, &units));
    for (size_t i = 0; i < units.count; i++)
        TRY(find_file_in_unit(finder, name, units.dies[i], found));
    return NULL;
}

static struct error *find_files(struct finder *finder)
{
    const struct point_spec *point = finder->search->point;
    for (size_t i = 0; i < point->names.count && !finder->search->missing; i++) {
        const char *name = point->names.items[i].text;
        bool found = false;
        finder->namesakes = (struct strings){0};
        TRY(find_file(finder, point->names.items[i], &found));
        if (!found && finder->namesakes.count)
            return suggest_among(error_at(ERROR_NOT_FOUND, point->name_span,
                                          "no source file '%s' in %s", name,
                                          finder->search->image->file.path),
                                 name, "With that name", &finder->namesakes);
        if (!found)
            finder->search->missing = name;
    }
    return NULL;
}

struct error *passages_find(struct point_search *search, struct passages *passages)
{
    struct finder finder = {.search = search, .arena = search->arena, .passages = passages};
    bool file_first = point_looks_like_file(search->point);
    *passages = (struct passages){0};
    TRY(file_first ? find_files(&finder) : find_functions(&finder));
    const char *missing = search->missing;
    if (missing && passages->count == 0 && !search->point->source.text) {
        search->missing = NULL;
        TRY(file_first ? find_functions(&finder) : find_files(&finder));
        search->missing = search->missing ? missing : NULL;
    }
    if (search->missing)
        passages->count = 0;
    return NULL;
}
