#include "image/event_format.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "base/text.h"
#include "image/tracefs_mount.h"

enum {
    /* A record's offsets and an event's id both have 16 bits. */
    LARGEST_NUMBER = UINT16_MAX
};

static bool take(char **text, const char *word)
{
    *text += strspn(*text, " \t");
    if (!text_starts_with(*text, word))
        return false;
    *text += strlen(word);
    return true;
}

static bool take_number(char **text, const char *before, uint32_t *number, const char *after)
{
    if (!take(text, before))
        return false;
    *text += strspn(*text, " ");
    if (strspn(*text, TEXT_DIGITS) == 0)
        return false;
    unsigned long value = strtoul(*text, text, 10);
    *number = value <= LARGEST_NUMBER ? (uint32_t)value : 0;
    return value <= LARGEST_NUMBER && take(text, after);
}

static char *trimmed(struct arena *arena, const char *start, const char *end)
{
    while (end > start && end[-1] == ' ')
        end--;
    return arena_strndup(arena, start, (size_t)(end - start));
}

/* "TYPE NAME", "TYPE NAME[LENGTH]" or "__data_loc TYPE[] NAME". Older kernels leave LENGTH as the
 * source has it, brackets and all. */
static bool parse_declaration(struct arena *arena, char *text, struct event_field *field)
{
    field->storage = take(&text, "__data_loc ")  ? FIELD_DATA_LOC
                     : take(&text, "__rel_loc ") ? FIELD_REL_LOC
                                                 : FIELD_SCALAR;
    char *bracket = strchr(text, '[');
    char *end = text + strlen(text);
    if (bracket && end[-1] == ']' && field->storage == FIELD_SCALAR) {
        field->storage = FIELD_ARRAY;
        end = bracket;
        uint32_t count = 0;
        if (take_number(&bracket, "[", &count, "]") && !*bracket)
            field->element_count = count;
        bracket = NULL;
    }
    char *name = end;
    while (name > text && strchr(TEXT_LETTERS TEXT_DIGITS, name[-1]))
        name--;
    field->name = trimmed(arena, name, end);
    field->type = trimmed(arena, text, bracket && field->storage != FIELD_SCALAR ? bracket : name);
    for (const char *next = field->type; *next; next++) {
        if (*next < ' ' || *next > '~')
            return false;
    }
    return *field->name && *field->type;
}

static bool parse_field(struct arena *arena, char *line, struct event_format *format)
{
    char *rest = strchr(line, ';');
    if (!rest)
        return false;
    *rest++ = '\0';
    struct event_field field = {0};
    uint32_t is_signed = 0;
    if (!parse_declaration(arena, line, &field) ||
        !take_number(&rest, "offset:", &field.offset, ";") ||
        !take_number(&rest, "size:", &field.size, ";") ||
        !take_number(&rest, "signed:", &is_signed, ";"))
        return false;
    field.is_signed = is_signed != 0;
    if ((field.storage == FIELD_DATA_LOC || field.storage == FIELD_REL_LOC) &&
        field.size != sizeof(uint32_t))
        return false;
    if (format->field_count == 0 && text_starts_with(field.name, "common_"))
        return true;
    format->fields = arena_grow(arena, format->fields, format->field_count, sizeof field);
    format->fields[format->field_count++] = field;
    return true;
}

struct error *event_format_parse(struct arena *arena, const char *text, const char *path,
                                 struct event_format *format)
{
    *format = (struct event_format){0};
    uint32_t id = 0;
    char *rest = arena_strdup(arena, text);
    for (unsigned number = 1; rest && !take(&rest, "print fmt: "); number++) {
        char *line = strsep(&rest, "\n");
        bool is_valid = true;
        if (take(&line, "ID:"))
            is_valid = take_number(&line, "", &id, "");
        else if (take(&line, "field:"))
            is_valid = parse_field(arena, line, format);
        if (!is_valid)
            return error_create(ERROR_FAILED, "cannot understand line %u of %s", number, path);
    }
    if (id == 0)
        return error_create(ERROR_FAILED, "%s is not the format of an event: it has no ID", path);
    format->id = id;
    return NULL;
}

struct error *event_format_read(struct arena *arena, const char *tracefs, const char *group,
                                const char *name, struct event_format *format)
{
    const char *path = arena_printf(arena, "%s/events/%s/%s/format", tracefs, group, name);
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (file_read(path, &text))
        return event_format_parse(arena, buffer_text(&text), path, format);
    if (errno == ENOENT || errno == ENOTDIR)
        return error_create(ERROR_NOT_FOUND, "the kernel has no tracepoint %s:%s", group, name);
    return tracefs_error(errno, "read", path);
}
