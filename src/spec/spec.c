#include "spec/spec.h"

#include <string.h>

static bool take_word(struct cursor *cursor, const char *word)
{
    size_t start = cursor->position;
    if (cursor_take(cursor, word) && cursor_at_word_end(cursor))
        return true;
    cursor->position = start;
    return false;
}

static const char *take_arg_name(struct cursor *cursor)
{
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    if (name && name[0] != '$' && cursor_take(cursor, "=") && cursor_peek(cursor) != '=')
        return name;
    cursor->position = start;
    return NULL;
}

static struct error *parse_value(struct parser *parser, struct arg_spec *arg)
{
    struct cursor *cursor = parser->cursor;
    *arg = (struct arg_spec){.name = take_arg_name(cursor), .span = arg->span};
    TRY(expr_parse(parser, &arg->expr));
    if (arg->expr->kind == EXPR_TYPED) {
        arg->cast = arg->expr->cast;
        arg->expr = arg->expr->operand;
    }
    /* perf puts @user before the type; either order is clear. */
    arg->user_memory = cursor_take(cursor, "@user");
    if (arg->user_memory && arg->cast.kind == CAST_NONE && cursor_take(cursor, ":"))
        TRY(cast_parse(parser, &arg->cast));
    arg->maybe_types = parser->maybe_types;
    if (!cursor_at_word_end(cursor))
        return cursor_expected(cursor, "a space before the next value");
    return NULL;
}

struct error *arg_reparse(struct arena *arena, struct strings types, struct arg_spec *arg)
{
    struct cursor cursor = {.arena = arena, .text = arg->span.text, .position = arg->span.start};
    return parse_value(&(struct parser){.cursor = &cursor, .types = types}, arg);
}

static struct error *refuse_taken_name(const struct probe_spec *probe, const struct arg_spec *arg)
{
    for (size_t i = 0; arg->name && i < probe->arg_count; i++) {
        struct span span = {arg->span.text, arg->span.start, strlen(arg->name)};
        if (probe->args[i].name && strcmp(probe->args[i].name, arg->name) == 0)
            return error_hint(error_at(ERROR_USAGE, span, "two values are named '%s'", arg->name),
                              "give each its own name");
    }
    return NULL;
}

static struct error *parse_arg(struct cursor *cursor, struct probe_spec *probe)
{
    size_t start = cursor->position;
    if (take_word(cursor, "if"))
        return syntax_unsupported(cursor_span_from(cursor, start), "filters");
    if (cursor_take(cursor, "=>"))
        return syntax_unsupported(cursor_span_from(cursor, start), "aggregation");

    struct parser parser = {.cursor = cursor};
    struct arg_spec arg = {.with_locals = take_word(cursor, "$vars")};
    if (!arg.with_locals && !take_word(cursor, "$params"))
        TRY(parse_value(&parser, &arg));
    arg.span = cursor_span_from(cursor, start);
    TRY(refuse_taken_name(probe, &arg));
    probe->names_registers |= parser.names_registers;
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
