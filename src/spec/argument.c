#include "spec/argument.h"

#include <string.h>

#include "spec/parser.h"

static const char *take_name(struct parser *parser)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    if (name && name[0] != '$' && parser_take(parser, "=") && cursor_peek(cursor) != '=')
        return name;
    cursor->position = start;
    return NULL;
}

struct error *argument_parse(struct parser *parser, struct arg_spec *arg)
{
    struct cursor *cursor = parser->cursor;
    parser->open_brackets = arg->is_term;
    parser_skip_spaces(parser);
    size_t start = cursor->position;
    arg->name = arg->may_be_named ? take_name(parser) : NULL;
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
    arg->span = cursor_span_from(cursor, start);
    return NULL;
}

struct error *arg_reparse(struct arena *arena, struct strings types, struct arg_spec *arg)
{
    struct cursor cursor = {.arena = arena, .text = arg->span.text, .position = arg->span.start};
    *arg = (struct arg_spec){.is_term = arg->is_term, .may_be_named = arg->may_be_named};
    return argument_parse(&(struct parser){.cursor = &cursor, .types = types}, arg);
}

struct error *argument_refuse_taken_name(const struct arg_spec *arg, const struct arg_spec *others,
                                         size_t count)
{
    for (size_t i = 0; arg->name && i < count; i++) {
        struct span span = {arg->span.text, arg->span.start, strlen(arg->name)};
        if (others[i].name && strcmp(others[i].name, arg->name) == 0)
            return error_hint(error_at(ERROR_USAGE, span, "two values are named '%s'", arg->name),
                              "give each its own name");
    }
    return NULL;
}
