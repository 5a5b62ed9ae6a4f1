#include "spec/pattern.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/buffer.h"

static const char *next_character(const char *text)
{
    return text + (text[0] == '\\' && text[1] ? 2 : 1);
}

/* The first of `wanted` that is neither escaped nor inside braces; NULL if there is none. */
static const char *find_unescaped(const char *text, const char *wanted)
{
    for (unsigned depth = 0; *text; text = next_character(text)) {
        if (depth == 0 && strchr(wanted, *text))
            return text;
        depth += *text == '{';
        depth -= *text == '}' && depth;
    }
    return NULL;
}

struct pattern pattern_from(struct arena *arena, const char *text)
{
    if (find_unescaped(text, "*?["))
        return (struct pattern){text, true};
    char *literal = arena_alloc(arena, strlen(text) + 1);
    for (char *end = literal; *text; text = next_character(text))
        *end++ = next_character(text)[-1];
    return (struct pattern){literal, false};
}

static struct error *add_alternative(struct arena *arena, const char *text, struct span span,
                                     struct patterns *patterns)
{
    if (!*text)
        return error_at(ERROR_USAGE, span, "syntax error: one of these names is empty");
    if (patterns->count == PATTERN_MOST_ALTERNATIVES)
        return error_hint(error_at(ERROR_USAGE, span, "these braces stand for more than %d names",
                                   PATTERN_MOST_ALTERNATIVES),
                          "use a glob, or several probes");
    patterns->items = arena_grow(arena, patterns->items, patterns->count, sizeof(struct pattern));
    patterns->items[patterns->count++] = pattern_from(arena, arena_strdup(arena, text));
    return NULL;
}

/* `opened` pairs of braces have been replaced to make `text`. */
static struct error *expand(struct arena *arena, const char *text, unsigned opened,
                            struct span span, struct patterns *patterns)
{
    const char *open = find_unescaped(text, "{");
    if (!open)
        return add_alternative(arena, text, span, patterns);
    if (opened == PATTERN_MOST_BRACES)
        return error_hint(error_at(ERROR_USAGE, span,
                                   "one of these names is made from more than %d pairs of braces",
                                   PATTERN_MOST_BRACES),
                          "list the names side by side: {a,b,c}");
    const char *close = find_unescaped(open + 1, "}");
    if (!close)
        return error_at(ERROR_USAGE, span, "syntax error: this '{' has no '}'");
    for (const char *separator = open; separator != close;) {
        const char *start = separator + 1;
        separator = find_unescaped(start, ",}");
        CLEANUP(buffer_deinit) struct buffer alternative = {0};
        buffer_add(&alternative, text, (size_t)(open - text));
        buffer_add(&alternative, start, (size_t)(separator - start));
        buffer_add_text(&alternative, close + 1);
        TRY(expand(arena, buffer_text(&alternative), opened + 1, span, patterns));
    }
    return NULL;
}

struct error *patterns_expand(struct arena *arena, const char *text, struct span span,
                              struct patterns *patterns)
{
    return expand(arena, text, 0, span, patterns);
}

bool pattern_matches(struct pattern pattern, const char *name)
{
    return (pattern.is_glob ? fnmatch(pattern.text, name, 0) : strcmp(pattern.text, name)) == 0;
}

bool pattern_matches_path(struct pattern pattern, const char *path)
{
    for (const char *tail = path; !pattern_matches(pattern, tail); tail++) {
        tail = strchr(tail, '/');
        if (!tail)
            return false;
    }
    return true;
}

static bool counts_in_lazy_match(char character)
{
    return character && character != '"' && !isspace((unsigned char)character);
}

static bool matches_squeezed(const char *pattern, const char *line, bool brackets_are_literal)
{
    CLEANUP(buffer_deinit) struct buffer glob = {0};
    for (; *pattern; pattern = next_character(pattern)) {
        const char *end = next_character(pattern);
        if (brackets_are_literal && *pattern == '[')
            buffer_add_char(&glob, '\\');
        if (counts_in_lazy_match(end[-1]))
            buffer_add(&glob, pattern, (size_t)(end - pattern));
    }
    return fnmatch(buffer_text(&glob), line, 0) == 0;
}

bool lazy_pattern_matches(const char *pattern, struct bytes line)
{
    CLEANUP(buffer_deinit) struct buffer squeezed = {0};
    for (size_t i = 0; i < line.size; i++) {
        if (counts_in_lazy_match((char)line.data[i]))
            buffer_add_char(&squeezed, (char)line.data[i]);
    }
    /* To perf, [i] is a set of characters. Whoever pastes a line of C means an index. */
    return matches_squeezed(pattern, buffer_text(&squeezed), false) ||
           (strchr(pattern, '[') && matches_squeezed(pattern, buffer_text(&squeezed), true));
}
