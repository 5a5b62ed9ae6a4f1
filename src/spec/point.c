#include "spec/point.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

/* Takes `[GROUP:]EVENT=` if it is there. The group only means something to tracefs. */
static void take_event_name(struct cursor *cursor, struct point_spec *point)
{
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    const char *group = name && cursor_take(cursor, ":") ? name : NULL;
    if (group)
        name = cursor_take_identifier(cursor);
    if (name && cursor_take(cursor, "="))
        *point = (struct point_spec){.group = group, .event = name};
    else
        cursor->position = start;
}

static struct error *take_quoted_name(struct cursor *cursor, struct buffer *name)
{
    while (!cursor_take(cursor, "\"")) {
        cursor_take(cursor, "\\");
        if (!cursor_peek(cursor))
            return cursor_expected(cursor, "a closing '\"'");
        buffer_add_char(name, cursor->text[cursor->position++]);
    }
    return NULL;
}

static struct error *take_bare_name(struct cursor *cursor, struct buffer *name)
{
    for (;;) {
        char next = cursor_peek(cursor);
        if (cursor_take(cursor, "::")) {
            buffer_add_text(name, "::");
        } else if (cursor_take(cursor, "\\")) {
            if (!cursor_peek(cursor))
                return cursor_expected(cursor, "a character after '\\'");
            buffer_add_char(name, cursor->text[cursor->position++]);
        } else if (is_identifier_character(next) || (next && strchr(".<>~", next))) {
            buffer_add_char(name, cursor->text[cursor->position++]);
        } else {
            return NULL;
        }
    }
}

static struct error *refuse_bpftrace_syntax(const struct point_spec *point)
{
    static const struct {
        const char *provider;
        const char *example;
    } providers[] = {
        {"kprobe", "-p 'vfs_read count'"},
        {"kretprobe", "-p 'vfs_read count'"},
        {"kfunc", "-p 'vfs_read count'"},
        {"fentry", "-p 'vfs_read count'"},
        {"k", "-p 'vfs_read count'"},
        {"uprobe", "-x ./server -p 'handle request->path'"},
        {"uretprobe", "-x ./server -p 'handle request->path'"},
        {"u", "-x ./server -p 'handle request->path'"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(providers); i++) {
        if (strcmp(point->function, providers[i].provider) == 0)
            return error_hint(
                error_at(ERROR_USAGE, point->span, "'%s:' is bpftrace's syntax", point->function),
                "name the function alone, then what to read: %s", providers[i].example);
    }
    return NULL;
}

/* Explains whatever follows the function's name without a space. */
static struct error *refuse_suffix(const struct cursor *cursor, const struct point_spec *point)
{
    struct span rest = cursor_rest_of_word(cursor);
    const char *text = rest.text + rest.start;
    bool named = point->function[0] != '\0';
    if (!named && text[0] == '%' && rest.length > 1)
        return syntax_unsupported(rest, "tracepoints and USDT markers");
    if (text[0] && strchr("*?[{", text[0]))
        return syntax_unsupported(rest, "patterns in function names");
    if (!named)
        return cursor_expected(cursor, "the name of a function");
    if (text_starts_with(text, "%return"))
        return syntax_unsupported(rest, "return probes");
    if (text[0] == ';' || (text[0] == ':' && isdigit((unsigned char)text[1])))
        return syntax_unsupported(rest, "probes on source lines");
    if (text[0] == '+' && isdigit((unsigned char)text[1]))
        return syntax_unsupported(rest, "offsets into a function");
    if (text[0] == '@' && rest.length > 1)
        return syntax_unsupported(rest, "@FILE and symbol versions");
    if (text[0] == ':')
        TRY(refuse_bpftrace_syntax(point));
    return error_hint(cursor_expected(cursor, "a space after the name of the function"),
                      "spaces separate the parts of a probe: 'vfs_read count file->f_flags'");
}

struct error *point_parse(struct cursor *cursor, struct point_spec *point)
{
    take_event_name(cursor, point);
    if (isdigit((unsigned char)cursor_peek(cursor))) {
        struct span word = cursor_rest_of_word(cursor);
        if (cursor_take(cursor, "0x"))
            return syntax_unsupported(word, "probes on addresses");
        if (strspn(word.text + word.start, "0123456789,") == word.length)
            return error_hint(error_at(ERROR_USAGE, word, "-p takes a probe, not a process id"),
                              "name the program and a function: -x /proc/%.*s/exe -p 'FUNCTION'",
                              (int)strspn(word.text + word.start, "0123456789"),
                              word.text + word.start);
    }

    size_t start = cursor->position;
    CLEANUP(buffer_deinit) struct buffer name = {0};
    TRY(cursor_take(cursor, "\"") ? take_quoted_name(cursor, &name)
                                  : take_bare_name(cursor, &name));
    point->function = arena_strdup(cursor->arena, buffer_text(&name));
    point->span = cursor_span_from(cursor, start);

    if (name.length == 0 || !cursor_at_word_end(cursor))
        return refuse_suffix(cursor, point);
    return NULL;
}
