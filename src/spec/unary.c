/* One operand: a name, a literal or a bracket, with what goes before and after it. */
#include <string.h>

#include "base/text.h"
#include "spec/parser.h"

static struct error *expected_value(const struct parser *parser)
{
    struct cursor *cursor = parser->cursor;
    struct error *error = cursor_expected(cursor, "a value, such as the name of a variable");
    bool is_near_space = cursor_at_word_end(cursor) || strchr("=<>|^/%?", cursor_peek(cursor));
    if (!parser->open_brackets && cursor_peek(cursor) && is_near_space)
        error_hint(error, "a space ends a value, except inside brackets: write a+b or (a + b)");
    return error;
}

static struct error *parse_primary(struct parser *parser, const struct expr **result)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    if (cursor_take(cursor, "(")) {
        TRY(parse_bracketed(parser, ")", result));
        struct expr inside = **result;
        inside.parenthesized = true;
        *result = parser_finish(parser, start, inside);
        return NULL;
    }
    TRY(try_literal(parser, result));
    if (cursor->position == start)
        TRY(try_tracefs_operand(parser, result));
    if (cursor->position != start)
        return NULL;

    struct expr node = {.kind = EXPR_VARIABLE, .name = cursor_take_qualified(cursor)};
    if (!node.name)
        return expected_value(parser);
    node.name_span = cursor_span_from(cursor, start);
    *result = parser_finish(parser, start, node);
    return NULL;
}

static struct error *parse_member_name(struct parser *parser, struct expr *node)
{
    TRY(parser_count_operator(parser));
    parser_skip_spaces(parser);
    size_t start = parser->cursor->position;
    /* The fields of Rust's tuples are numbers. */
    size_t digits = strspn(parser->cursor->text + start, TEXT_DIGITS);
    digits *= node->kind == EXPR_MEMBER && node->operand->kind != EXPR_NUMBER;
    parser->cursor->position += digits;
    node->name = digits ? arena_strndup(parser->cursor->arena, parser->cursor->text + start, digits)
                        : cursor_take_qualified(parser->cursor);
    if (!node->name)
        return cursor_expected(parser->cursor, node->kind == EXPR_ARROW
                                                   ? "the name of a member after '->'"
                                                   : "the name of a member after '.'");
    node->name_span = cursor_span_from(parser->cursor, start);
    return NULL;
}

static struct error *parse_postfix(struct parser *parser, const struct expr **result)
{
    size_t start = parser->cursor->position;
    TRY(parse_primary(parser, result));
    for (;;) {
        struct expr node = {.operand = *result};
        if (parser_take(parser, "[")) {
            node.kind = EXPR_INDEX;
            TRY(parse_bracketed(parser, "]", &node.right));
        } else if (parser_take(parser, "->")) {
            node.kind = EXPR_ARROW;
            TRY(parse_member_name(parser, &node));
        } else if (parser_take(parser, ".")) {
            node.kind = EXPR_MEMBER;
            TRY(parse_member_name(parser, &node));
        } else {
            return NULL;
        }
        *result = parser_finish(parser, start, node);
    }
}

static bool take_prefix(struct cursor *cursor, struct expr *node)
{
    static const struct {
        const char *sign;
        enum expr_kind kind;
        enum operation operation;
    } prefixes[] = {
        {.sign = "*", .kind = EXPR_DEREFERENCE}, {.sign = "&", .kind = EXPR_ADDRESS},
        {"+", EXPR_UNARY, OPERATION_PLUS},       {"-", EXPR_UNARY, OPERATION_NEGATE},
        {"~", EXPR_UNARY, OPERATION_COMPLEMENT}, {"!", EXPR_UNARY, OPERATION_NOT},
    };
    size_t start = cursor->position;
    if (starts_memory_operand(cursor->text + start))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++) {
        if (cursor_take(cursor, prefixes[i].sign)) {
            node->kind = prefixes[i].kind;
            node->operation = prefixes[i].operation;
            node->name_span = cursor_span_from(cursor, start);
            return true;
        }
    }
    return false;
}

struct error *parse_unary(struct parser *parser, const struct expr **result)
{
    struct cursor *cursor = parser->cursor;
    parser_skip_spaces(parser);
    size_t start = cursor->position;
    struct expr node = {0};
    if (!take_prefix(cursor, &node)) {
        bool is_sizeof = cursor_take_keyword(cursor, "sizeof");
        parser_skip_spaces(parser);
        TRY(try_type_name(parser, is_sizeof, &node.type));
        if (!is_sizeof && !node.type.name)
            return parse_postfix(parser, result);
        node.kind = is_sizeof ? EXPR_SIZEOF : EXPR_CONVERSION;
    }
    TRY(parser_count_operator(parser));
    if (node.kind != EXPR_SIZEOF || !node.type.name)
        TRY(parse_unary(parser, &node.operand));
    *result = parser_finish(parser, start, node);
    return NULL;
}
