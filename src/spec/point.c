#include "spec/point.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "spec/name.h"

/* Takes `[GROUP:]EVENT=` if it is there. The group only means something to tracefs. */
static void take_event_name(struct cursor *cursor, struct point_spec *point)
{
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    const char *group = name && cursor_take(cursor, ":") ? name : NULL;
    if (group)
        name = cursor_take_identifier(cursor);
    if (name && !name_operator_length(cursor->text + start) && cursor_take(cursor, "="))
        *point = (struct point_spec){.group = group, .event = name};
    else
        cursor->position = start;
}

/* perf has users write a version as f\@V1, so that it is not taken for a file. */
static void split_off_version(struct arena *arena, struct name *name, struct point_spec *point)
{
    const char *text = buffer_text(&name->escaped);
    const char *at = strchr(text, '@');
    const char *version = at ? at + 1 + (at[1] == '@') : NULL;
    if (!at || at == text || !is_identifier_character(*version) || strchr(version, '/'))
        return;
    point->default_version = at[1] == '@';
    point->source = pattern_from(arena, arena_strdup(arena, version));
    name->escaped.length = (size_t)(at - text);
}

static struct error *take_function(struct cursor *cursor, struct point_spec *point)
{
    size_t start = cursor->position;
    CLEANUP(name_deinit) struct name name = {0};
    TRY(name_take(cursor, &name, "the name of a function"));
    point->name_span = cursor_span_from(cursor, start);
    point->function = arena_strdup(cursor->arena, buffer_text(&name.plain));
    split_off_version(cursor->arena, &name, point);
    return patterns_expand(cursor->arena, buffer_text(&name.escaped), point->name_span,
                           &point->names);
}

static struct error *take_source(struct cursor *cursor, struct point_spec *point)
{
    if (point->source.text || !cursor_take(cursor, "@"))
        return NULL;
    point->default_version = cursor_take(cursor, "@");
    CLEANUP(name_deinit) struct name name = {0};
    TRY(name_take(cursor, &name, "a source file or a symbol version after '@'"));
    point->source =
        pattern_from(cursor->arena, arena_strdup(cursor->arena, buffer_text(&name.escaped)));
    return NULL;
}

/* A leading zero does not mean octal: objdump pads with zeros. */
static struct error *take_number(struct cursor *cursor, const char *what, uint64_t largest,
                                 uint64_t *number)
{
    size_t start = cursor->position;
    bool hex = cursor_take(cursor, "0x") || cursor_take(cursor, "0X");
    const char *digits = cursor->text + cursor->position;
    size_t length = strspn(digits, hex ? TEXT_DIGITS "abcdefABCDEF" : TEXT_DIGITS);
    if (length == 0)
        return cursor_expected(cursor, what);
    errno = 0;
    *number = strtoull(arena_strndup(cursor->arena, digits, length), NULL, hex ? 16 : 10);
    cursor->position += length;
    if (errno || *number > largest)
        return error_at(ERROR_USAGE, cursor_span_from(cursor, start), "this is too large for %s",
                        what);
    return NULL;
}

/* A quote that is never closed is taken for part of the source's text. */
static struct error *take_lazy_pattern(struct cursor *cursor, struct point_spec *point)
{
    size_t start = cursor->position;
    for (bool quoted = false; cursor_peek(cursor) && (quoted || !cursor_at_word_end(cursor));) {
        const char *next = cursor->text + cursor->position;
        if (*next == '"')
            quoted = !quoted && strchr(next + 1, '"');
        cursor->position += next[0] == '\\' && next[1] ? 2 : 1;
    }
    if (cursor->position == start)
        return cursor_expected(cursor, "a pattern after ';', such as *retry*");
    point->lazy_pattern =
        arena_strndup(cursor->arena, cursor->text + start, cursor->position - start);
    return NULL;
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
    if (strcmp(point->function, "tracepoint") == 0 || strcmp(point->function, "t") == 0)
        return error_hint(
            error_at(ERROR_USAGE, point->name_span, "'%s:' is bpftrace's syntax", point->function),
            "put %% before the group: -p '%%sched:sched_switch next_comm'");
    if (strcmp(point->function, "usdt") == 0)
        return error_hint(error_at(ERROR_USAGE, point->name_span, "'usdt:' is bpftrace's syntax"),
                          "put %% before the provider: -x ./server -p '%%server:request $arg1'");
    for (size_t i = 0; i < ARRAY_LENGTH(providers); i++) {
        if (strcmp(point->function, providers[i].provider) == 0)
            return error_hint(error_at(ERROR_USAGE, point->name_span, "'%s:' is bpftrace's syntax",
                                       point->function),
                              "name the function alone, then what to read: %s",
                              providers[i].example);
    }
    return NULL;
}

static struct error *take_position(struct cursor *cursor, struct point_spec *point)
{
    if (cursor_take(cursor, "+")) {
        point->kind = POINT_OFFSET;
        return take_number(cursor, "an offset in bytes", UINT32_MAX, &point->number);
    }
    if (cursor_take(cursor, ":")) {
        point->kind = POINT_LINE;
        if (!isdigit((unsigned char)cursor_peek(cursor)))
            TRY(refuse_bpftrace_syntax(point));
        bool may_be_tracepoint = isalpha((unsigned char)cursor_peek(cursor)) &&
                                 !point_looks_like_file(point) && !point->source.text;
        struct error *error = take_number(cursor, "a line number", INT_MAX, &point->number);
        if (error && may_be_tracepoint)
            error_hint(error, "a tracepoint starts with %%: %%%s:%.*s", point->function,
                       SPAN_TEXT(cursor_rest_of_word(cursor)));
        return error;
    }
    if (cursor_take(cursor, ";")) {
        point->kind = POINT_PATTERN;
        return take_lazy_pattern(cursor, point);
    }
    return NULL;
}

static struct error *take_named_point(struct cursor *cursor, struct point_spec *point)
{
    TRY(take_function(cursor, point));
    TRY(take_source(cursor, point));
    TRY(take_position(cursor, point));
    point->at_return = point->kind == POINT_ENTRY && cursor_take(cursor, "%return");
    return take_source(cursor, point);
}

static struct error *take_address(struct cursor *cursor, struct point_spec *point)
{
    size_t start = cursor->position;
    point->kind = POINT_ADDRESS;
    TRY(take_number(cursor, "a hexadecimal address", UINT64_MAX, &point->number));
    point->name_span = cursor_span_from(cursor, start);
    point->function = arena_printf(cursor->arena, "%.*s", SPAN_TEXT(point->name_span));
    return NULL;
}

static struct error *check_tracepoint_name(const struct point_spec *point, const char *name)
{
    const char *colon = strchr(name, ':');
    if (!colon)
        return error_hint(
            error_at(ERROR_USAGE, point->name_span, "a tracepoint is written %%GROUP:NAME"),
            "'%%*:%s' looks in every group, and -F '%%*' lists the tracepoints", name);
    if (colon == name || !colon[1] || strchr(colon + 1, ':'))
        return error_hint(
            error_at(ERROR_USAGE, point->name_span, "a tracepoint is written %%GROUP:NAME"),
            "as in %%sched:sched_switch, '%%sched:*' or %%syscalls:openat");
    if (point->at_return &&
        (!text_starts_with(name, POINT_SYSCALLS) || text_starts_with(colon + 1, "sys_")))
        return error_hint(error_at(ERROR_USAGE, point->name_span, "a tracepoint has no return"),
                          "a system call has, under its plain name: %%syscalls:openat%%return");
    return NULL;
}

static struct error *take_tracepoint(struct cursor *cursor, struct point_spec *point)
{
    const char *text = cursor->text + cursor->position;
    size_t start = cursor->position;
    size_t length = strspn(text, TEXT_LETTERS TEXT_DIGITS ":-*?[]{},!^");
    if (length == 0)
        return cursor_expected(cursor, "GROUP:NAME after '%'");
    cursor->position += length;
    point->kind = POINT_TRACEPOINT;
    point->name_span = cursor_span_from(cursor, start);
    point->function = arena_strndup(cursor->arena, text, length);
    point->at_return = cursor_take(cursor, "%return");
    TRY(patterns_expand(cursor->arena, point->function, point->name_span, &point->names));
    for (size_t i = 0; i < point->names.count; i++)
        TRY(check_tracepoint_name(point, point->names.items[i].text));
    if (!cursor_at_word_end(cursor))
        return error_hint(cursor_expected(cursor, "a space after the tracepoint"),
                          "a tracepoint takes no offset, line or source file");
    return NULL;
}

/* Explains whatever follows the point without a space. */
static struct error *refuse_suffix(const struct cursor *cursor, const struct point_spec *point)
{
    struct span rest = cursor_rest_of_word(cursor);
    const char *text = rest.text + rest.start;
    if (text_starts_with(text, "%return"))
        return error_hint(error_at(ERROR_USAGE, rest, "%%return follows the name of a function"),
                          "leave out the offset, line or pattern: FUNC%%return");
    if (point->kind != POINT_ENTRY && strchr("+:;", *text))
        return error_hint(error_at(ERROR_USAGE, rest, "syntax error: this point has two positions"),
                          "give one of an address, +OFFSET, :LINE and ;PATTERN");
    struct error *error = cursor_expected(cursor, point->kind == POINT_ENTRY
                                                      ? "a space after the name of the function"
                                                      : "a space after the point");
    if (*text == ',')
        return error_hint(error, "to probe several functions, put them in braces: '{f,g}'");
    return error_hint(error,
                      "spaces separate the parts of a probe: 'vfs_read count file->f_flags'");
}

struct error *point_parse(struct cursor *cursor, struct point_spec *point)
{
    take_event_name(cursor, point);
    struct span word = cursor_rest_of_word(cursor);
    const char *text = word.text + word.start;
    if (isdigit((unsigned char)*text) && strspn(text, TEXT_DIGITS ",") == word.length)
        return error_hint(error_at(ERROR_USAGE, word, "-p takes a probe, not a process id"),
                          "write --pid %.*s -p 'FUNCTION'", SPAN_TEXT(word));

    bool is_address = text_starts_with(text, "0x") || text_starts_with(text, "0X");
    if (cursor_take(cursor, "%"))
        TRY(take_tracepoint(cursor, point));
    else
        TRY(is_address ? take_address(cursor, point) : take_named_point(cursor, point));
    point->span = cursor_span_from(cursor, word.start);
    return cursor_at_word_end(cursor) ? NULL : refuse_suffix(cursor, point);
}

bool point_looks_like_file(const struct point_spec *point)
{
    const char *ending = strrchr(point->function, '.');
    /* The last part of a clone's name is a number, or "cold". Go's functions have dots and slashes
     * too, but few files end in a long word, or in a capitalised one. */
    size_t length = ending && !strchr(ending, '/') ? strlen(ending + 1) : 0;
    if (point->source.text || strchr(point->function, '(') || strstr(point->function, "::") ||
        length > strlen("cold") || (length > 1 && isupper((unsigned char)ending[1])))
        return false;
    return strchr(point->function, '/') ||
           (length && isalpha((unsigned char)ending[1]) && strcmp(ending, ".cold") != 0);
}
