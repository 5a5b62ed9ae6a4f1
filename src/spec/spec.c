#include "spec/spec.h"

#include <string.h>

#include "base/suggest.h"
#include "spec/cursor.h"
#include "spec/expr.h"

static const struct {
    const char *name;
    enum cast_kind kind;
    unsigned size;
} casts[] = {
    {"u8", CAST_UNSIGNED, 1},  {"u16", CAST_UNSIGNED, 2},  {"u32", CAST_UNSIGNED, 4},
    {"u64", CAST_UNSIGNED, 8}, {"s8", CAST_SIGNED, 1},     {"s16", CAST_SIGNED, 2},
    {"s32", CAST_SIGNED, 4},   {"s64", CAST_SIGNED, 8},    {"x8", CAST_HEX, 1},
    {"x16", CAST_HEX, 2},      {"x32", CAST_HEX, 4},       {"x64", CAST_HEX, 8},
    {"u", CAST_UNSIGNED, 0},   {"s", CAST_SIGNED, 0},      {"x", CAST_HEX, 0},
    {"char", CAST_CHAR, 1},    {"string", CAST_STRING, 0}, {"ustring", CAST_USER_STRING, 0},
};

static struct error *parse_cast(struct cursor *cursor, struct cast *cast)
{
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    if (!name)
        return cursor_expected(cursor, "a type after ':', such as u32 or string");
    cast->span = cursor_span_from(cursor, start);

    struct strings known = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(casts); i++) {
        if (strcmp(name, casts[i].name) != 0) {
            strings_add(&known, cursor->arena, casts[i].name);
            continue;
        }
        cast->kind = casts[i].kind;
        cast->size = casts[i].size;
        if (cursor_peek(cursor) == '(' || cursor_peek(cursor) == '[')
            return syntax_unsupported(cursor_rest_of_word(cursor), "a length after a type");
        return NULL;
    }
    return suggest_among(error_at(ERROR_USAGE, cast->span, "no type '%s'", name), name, "Types",
                         &known);
}

static bool take_word(struct cursor *cursor, const char *word)
{
    size_t start = cursor->position;
    if (cursor_take(cursor, word) && cursor_at_word_end(cursor))
        return true;
    cursor->position = start;
    return false;
}

static struct error *take_arg_name(struct cursor *cursor, const struct probe_spec *probe,
                                   struct arg_spec *arg)
{
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    struct span span = cursor_span_from(cursor, start);
    if (!name || name[0] == '$' || !cursor_take(cursor, "=")) {
        cursor->position = start;
        return NULL;
    }
    for (size_t i = 0; i < probe->arg_count; i++) {
        if (probe->args[i].name && strcmp(probe->args[i].name, name) == 0)
            return error_hint(error_at(ERROR_USAGE, span, "two values are named '%s'", name),
                              "give each its own name");
    }
    arg->name = name;
    return NULL;
}

static struct error *parse_value(struct cursor *cursor, const struct probe_spec *probe,
                                 struct arg_spec *arg)
{
    TRY(take_arg_name(cursor, probe, arg));
    TRY(expr_parse(cursor, &arg->expr));
    /* perf puts @user before the type; either order is clear. */
    arg->user_memory = cursor_take(cursor, "@user");
    if (cursor_take(cursor, ":"))
        TRY(parse_cast(cursor, &arg->cast));
    arg->user_memory = arg->user_memory || cursor_take(cursor, "@user");
    if (!cursor_at_word_end(cursor))
        return cursor_expected(cursor, "a space before the next value");
    return NULL;
}

static struct error *parse_arg(struct cursor *cursor, struct probe_spec *probe)
{
    size_t start = cursor->position;
    if (take_word(cursor, "if"))
        return syntax_unsupported(cursor_span_from(cursor, start), "filters");
    if (cursor_take(cursor, "=>"))
        return syntax_unsupported(cursor_span_from(cursor, start), "aggregation");

    struct arg_spec arg = {0};
    if (!take_word(cursor, "$params"))
        TRY(parse_value(cursor, probe, &arg));
    arg.span = cursor_span_from(cursor, start);
    probe->args = arena_grow(cursor->arena, probe->args, probe->arg_count, sizeof arg);
    probe->args[probe->arg_count++] = arg;
    return NULL;
}

struct error *spec_parse(struct arena *arena, const char *text, struct probe_spec *probe)
{
    size_t length = strlen(text);
    if (length > SPEC_LONGEST_PROBE)
        return error_hint(error_create(ERROR_USAGE, "a probe has %zu bytes, and the limit is %d",
                                       length, SPEC_LONGEST_PROBE),
                          "split it over several -p options");

    *probe = (struct probe_spec){.text = arena_strdup(arena, text)};
    struct cursor cursor = {.arena = arena, .text = probe->text};
    /* A probe pasted from a file may bring its byte order mark. */
    cursor_take(&cursor, "\xef\xbb\xbf");
    cursor_skip_spaces(&cursor);
    TRY(point_parse(&cursor, &probe->point));
    for (cursor_skip_spaces(&cursor); cursor_peek(&cursor); cursor_skip_spaces(&cursor))
        TRY(parse_arg(&cursor, probe));
    return NULL;
}
