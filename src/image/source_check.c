#include "image/source_check.h"

#include <ctype.h>
#include <dwarf.h>
#include <md5.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "image/die.h"
#include "image/source_digest.h"

struct inspection {
    struct arena *arena;
    const char *path_in_dwarf;
    const struct source *source;
};

static bool has_digest(MD5_CTX *context, struct bytes digest)
{
    uint8_t actual[MD5_DIGEST_LENGTH];
    MD5Final(actual, context);
    return memcmp(actual, digest.data, sizeof actual) == 0;
}

static bool lines_have_digest(const struct source *source, const char *line_end, bool ends_last,
                              struct bytes digest)
{
    MD5_CTX context;
    MD5Init(&context);
    for (size_t i = 0; i < source->line_count; i++) {
        MD5Update(&context, source->lines[i].data, source->lines[i].size);
        if (ends_last || i + 1 < source->line_count)
            MD5Update(&context, (const uint8_t *)line_end, strlen(line_end));
    }
    return has_digest(&context, digest);
}

/* A checkout on another system may have other line ends, and the same lines. */
static bool matches_digest(const struct source *source, struct bytes text, struct bytes digest)
{
    MD5_CTX context;
    MD5Init(&context);
    MD5Update(&context, text.data, text.size);
    return has_digest(&context, digest) || lines_have_digest(source, "\n", true, digest) ||
           lines_have_digest(source, "\r\n", true, digest) ||
           lines_have_digest(source, "\n", false, digest) ||
           lines_have_digest(source, "\r\n", false, digest);
}

static bool is_word_byte(uint8_t byte)
{
    return isalnum(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

/* What a macro declares is placed at the macro's name. A `column` of 0 is unknown. */
static bool may_hold_macro(struct bytes line, unsigned column)
{
    for (size_t i = 0; i < line.size; i++) {
        if ((column == 0 || column == i + 1) && is_word_byte(line.data[i]) &&
            (i == 0 || !is_word_byte(line.data[i - 1])))
            return true;
    }
    return false;
}

static bool is_named_in_source(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    const char *name = dwarf_diename(die);
    if (!name ||
        (tag != DW_TAG_subprogram && tag != DW_TAG_variable && tag != DW_TAG_formal_parameter))
        return false;
    while (is_word_byte((uint8_t)*name))
        name++;
    return !*name;
}

static const char *check_declaration(const struct inspection *inspection, Dwarf_Die *die)
{
    if (!is_named_in_source(die))
        return NULL;
    struct source_position at = die_declared_at(die);
    if (!at.file || !at.line || strcmp(at.file, inspection->path_in_dwarf) != 0)
        return NULL;
    const char *name = dwarf_diename(die);
    if (at.line <= inspection->source->line_count) {
        struct bytes line = inspection->source->lines[at.line - 1];
        if (memmem(line.data, line.size, name, strlen(name)) || may_hold_macro(line, at.column))
            return NULL;
    }
    return arena_printf(inspection->arena, "'%s' is no longer on line %u", name, at.line);
}

static const char *check_declarations(const struct inspection *inspection, Dwarf_Die *parent,
                                      int depth)
{
    const char *evidence = NULL;
    FOR_EACH_CHILD (child, parent) {
        /* g++ does not mark the parameters of a function that it made up. */
        if (dwarf_hasattr_integrate(&child, DW_AT_artificial))
            continue;
        evidence = check_declaration(inspection, &child);
        if (!evidence && depth < DIE_DEEPEST_NESTING)
            evidence = check_declarations(inspection, &child, depth + 1);
        if (evidence)
            break;
    }
    return evidence;
}

static bool is_blank(struct bytes line)
{
    size_t spaces = 0;
    while (spaces < line.size && isspace(line.data[spaces]))
        spaces++;
    return spaces == line.size;
}

static const char *check_code(const struct inspection *inspection, Dwarf_Die *unit)
{
    const struct source *source = inspection->source;
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        const char *file = dwarf_linesrc(row, NULL, NULL);
        int line = 0;
        dwarf_lineno(row, &line);
        if (!file || line <= 0 || strcmp(file, inspection->path_in_dwarf) != 0)
            continue;
        if ((size_t)line > source->line_count)
            return arena_printf(inspection->arena,
                                "line %d had code, and the file now ends at line %zu", line,
                                source->line_count);
        if (is_blank(source->lines[line - 1]))
            return arena_printf(inspection->arena, "line %d had code, and is now blank", line);
    }
    return NULL;
}

/* A generator such as flex puts code of its own on the lines of its input, and past their end. */
static bool was_compiled_as_written(Dwarf_Die *unit, const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return (die_is_c(unit) || die_is_cxx(unit)) && (!dot || strchr("cChH", dot[1]));
}

static const char *find_evidence(const struct inspection *inspection, Dwarf_Die *unit)
{
    if (!was_compiled_as_written(unit, inspection->path_in_dwarf))
        return NULL;
    const char *evidence = check_declarations(inspection, unit, 0);
    return evidence ? evidence : check_code(inspection, unit);
}

static bool is_newer(const char *path, const struct elf_file *program)
{
    struct stat source;
    struct stat built;
    if (!path_stat(path, &source) || fstat(program->fd, &built) != 0)
        return false;
    return source.st_mtim.tv_sec == built.st_mtim.tv_sec
               ? source.st_mtim.tv_nsec > built.st_mtim.tv_nsec
               : source.st_mtim.tv_sec > built.st_mtim.tv_sec;
}

struct error *source_check(struct image *image, Dwarf_Die *unit, const char *path_in_dwarf,
                           struct bytes text, struct source *source)
{
    struct bytes digest = source_digest(image->dwarf, unit, path_in_dwarf);
    if (digest.size && matches_digest(source, text, digest))
        return NULL;
    struct inspection inspection = {&image->arena, path_in_dwarf, source};
    const char *evidence =
        digest.size ? "its MD5 is not the one in the DWARF" : find_evidence(&inspection, unit);
    if (evidence)
        return error_hint(
            error_create(ERROR_FAILED, "%s has changed since %s was built: %s", source->path,
                         image->file.path, evidence),
            "build again, or name the folder of the sources as they were with -s DIR");
    if (is_newer(source->path, &image->file))
        source->doubt = arena_printf(&image->arena,
                                     "%s is newer than %s, and may have changed since it was built",
                                     source->path, image->file.path);
    return NULL;
}
