#include "spec/expr.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    struct cursor *cursor;
    unsigned open_brackets;
    unsigned operators; /* bounds the depth of the tree, and so every walk over it */
};

static struct error *parse_unary(struct parser *parser, const struct expr **result);

static void skip_bracketed_spaces(struct parser *parser)
{
    if (parser->open_brackets)
        cursor_skip_spaces(parser->cursor);
}

static struct error *count_operator(struct parser *parser)
{
    if (++parser->operators <= SPEC_DEEPEST_EXPRESSION)
        return NULL;
    return error_at(ERROR_USAGE, cursor_rest_of_word(parser->cursor),
                    "this expression is too long: the limit is %d operators",
                    SPEC_DEEPEST_EXPRESSION);
}

static const struct expr *finish(struct parser *parser, size_t start, struct expr node)
{
    node.span = cursor_span_from(parser->cursor, start);
    return arena_copy(parser->cursor->arena, &node, sizeof node);
}

static struct error *refuse_arithmetic(const struct cursor *cursor)
{
    char next = cursor_peek(cursor);
    if (next && strchr("+-*/%&|^<>!?", next) && cursor->text[cursor->position + 1])
        return syntax_unsupported(cursor_rest_of_word(cursor), "arithmetic");
    return NULL;
}

/* The opening bracket is already taken. */
static struct error *parse_bracketed(struct parser *parser, const char *closer,
                                     const struct expr **result)
{
    TRY(count_operator(parser));
    parser->open_brackets++;
    TRY(parse_unary(parser, result));
    cursor_skip_spaces(parser->cursor);
    parser->open_brackets--;
    if (cursor_take(parser->cursor, closer))
        return NULL;
    TRY(refuse_arithmetic(parser->cursor));
    return cursor_expected(parser->cursor, *closer == ']' ? "']'" : "')'");
}

static struct error *parse_number(struct parser *parser, const struct expr **result)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    char *end;
    errno = 0;
    long long number = strtoll(cursor->text + start, &end, 0);
    bool fits = errno == 0;
    bool whole = !is_identifier_character(*end);
    while (is_identifier_character(*end))
        end++;
    cursor->position = (size_t)(end - cursor->text);
    if (!whole)
        return error_at(ERROR_USAGE, cursor_span_from(cursor, start),
                        "syntax error: expected a number, such as 3 or 0x10");
    if (!fits)
        return error_at(ERROR_USAGE, cursor_span_from(cursor, start),
                        "this number does not fit in a signed 64-bit integer");
    *result = finish(parser, start, (struct expr){.kind = EXPR_NUMBER, .number = number});
    return NULL;
}

static struct error *parse_primary(struct parser *parser, const struct expr **result)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    const char *next = cursor->text + start;
    if (cursor_take(cursor, "("))
        return parse_bracketed(parser, ")", result);
    if (isdigit((unsigned char)next[next[0] == '-']))
        return parse_number(parser, result);
    if (next[0] && strchr("%@+", next[0]) && is_identifier_character(next[1]))
        return syntax_unsupported(cursor_rest_of_word(cursor), "tracefs operands");

    const char *name = cursor_take_identifier(cursor);
    if (!name)
        return cursor_expected(cursor, "the name of a parameter");
    struct span span = cursor_span_from(cursor, start);
    if (strcmp(name, "$params") == 0)
        return error_at(ERROR_USAGE, span, "syntax error: $params stands alone, as a whole word");
    if (name[0] == '$')
        return error_hint(error_at(ERROR_USAGE, span, "no built-in variable '%s'", name),
                          "did you mean '$params'? It is the only one in this version");
    *result = finish(parser, start,
                     (struct expr){.kind = EXPR_VARIABLE, .name = name, .name_span = span});
    return NULL;
}

static struct error *parse_member_name(struct parser *parser, struct expr *node)
{
    TRY(count_operator(parser));
    skip_bracketed_spaces(parser);
    size_t start = parser->cursor->position;
    node->name = cursor_take_identifier(parser->cursor);
    if (!node->name)
        return cursor_expected(parser->cursor, node->kind == EXPR_ARROW
                                                   ? "the name of a member after '->'"
                                                   : "the name of a member after '.'");
    node->name_span = cursor_span_from(parser->cursor, start);
    return NULL;
}

static struct error *parse_postfix(struct parser *parser, const struct expr **result)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    TRY(parse_primary(parser, result));
    for (;;) {
        struct expr node = {.operand = *result};
        size_t end = cursor->position;
        skip_bracketed_spaces(parser);
        if (cursor_take(cursor, "[")) {
            node.kind = EXPR_INDEX;
            TRY(parse_bracketed(parser, "]", &node.index));
        } else if (cursor_take(cursor, "->")) {
            node.kind = EXPR_ARROW;
            TRY(parse_member_name(parser, &node));
        } else if (cursor_take(cursor, ".")) {
            node.kind = EXPR_MEMBER;
            TRY(parse_member_name(parser, &node));
        } else {
            cursor->position = end;
            return NULL;
        }
        *result = finish(parser, start, node);
    }
}

static struct error *parse_unary(struct parser *parser, const struct expr **result)
{
    skip_bracketed_spaces(parser);
    size_t start = parser->cursor->position;
    struct expr node = {0};
    if (cursor_take(parser->cursor, "*"))
        node.kind = EXPR_DEREFERENCE;
    else if (cursor_take(parser->cursor, "&"))
        node.kind = EXPR_ADDRESS;
    else
        return parse_postfix(parser, result);
    TRY(count_operator(parser));
    TRY(parse_unary(parser, &node.operand));
    *result = finish(parser, start, node);
    return NULL;
}

struct error *expr_parse(struct cursor *cursor, const struct expr **expr)
{
    struct parser parser = {.cursor = cursor};
    TRY(parse_unary(&parser, expr));
    return refuse_arithmetic(cursor);
}
