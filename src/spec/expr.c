/* The operators that stand between operands. */
#include <string.h>

#include "spec/parser.h"

enum precedence {
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_ORDER,
    PRECEDENCE_TEXT_TYPE, /* p+4:string is the string at p+4 */
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
};

/* A sign comes before any that it starts with. */
static const struct binary_operator {
    const char *sign;
    enum operation operation;
    enum precedence precedence;
} binary_operators[] = {
    {"||", OPERATION_OR, PRECEDENCE_OR},
    {"&&", OPERATION_AND, PRECEDENCE_AND},
    {"|", OPERATION_BIT_OR, PRECEDENCE_BIT_OR},
    {"^", OPERATION_BIT_XOR, PRECEDENCE_BIT_XOR},
    {"&", OPERATION_BIT_AND, PRECEDENCE_BIT_AND},
    {"==", OPERATION_EQUAL, PRECEDENCE_EQUALITY},
    {"!=", OPERATION_NOT_EQUAL, PRECEDENCE_EQUALITY},
    {"~", OPERATION_MATCH, PRECEDENCE_EQUALITY},
    {"<<", OPERATION_SHIFT_LEFT, PRECEDENCE_SHIFT},
    {">>", OPERATION_SHIFT_RIGHT, PRECEDENCE_SHIFT},
    {"<=", OPERATION_LESS_OR_EQUAL, PRECEDENCE_ORDER},
    {">=", OPERATION_GREATER_OR_EQUAL, PRECEDENCE_ORDER},
    {"<", OPERATION_LESS, PRECEDENCE_ORDER},
    {">", OPERATION_GREATER, PRECEDENCE_ORDER},
    {"+", OPERATION_ADD, PRECEDENCE_SUM},
    {"-", OPERATION_SUBTRACT, PRECEDENCE_SUM},
    {"*", OPERATION_MULTIPLY, PRECEDENCE_PRODUCT},
    {"/", OPERATION_DIVIDE, PRECEDENCE_PRODUCT},
    {"%", OPERATION_REMAINDER, PRECEDENCE_PRODUCT},
};

void parser_skip_spaces(struct parser *parser)
{
    if (parser->open_brackets)
        cursor_skip_spaces(parser->cursor);
}

struct error *parser_count_operator(struct parser *parser)
{
    if (++parser->operators <= EXPR_MOST_OPERATORS)
        return NULL;
    return error_at(ERROR_USAGE, cursor_rest_of_word(parser->cursor),
                    "this expression is too long: the limit is %d operators", EXPR_MOST_OPERATORS);
}

const struct expr *parser_finish(struct parser *parser, size_t start, struct expr node)
{
    node.span = cursor_span_from(parser->cursor, start);
    return arena_copy(parser->cursor->arena, &node, sizeof node);
}

bool parser_take(struct parser *parser, const char *token)
{
    size_t start = parser->cursor->position;
    parser_skip_spaces(parser);
    if (cursor_take(parser->cursor, token))
        return true;
    parser->cursor->position = start;
    return false;
}

/* Takes a :TYPE that gives a number, or else one that does not. The other kind is left. */
static struct error *try_type(struct parser *parser, size_t start, bool number,
                              const struct expr **result)
{
    size_t end = parser->cursor->position;
    if (parser->colon_is_taken || !parser_take(parser, ":"))
        return NULL;
    if (number && cast_starts_as_text(parser->cursor)) {
        parser->cursor->position = end;
        return NULL;
    }
    struct expr node = {.kind = EXPR_TYPED, .operand = *result};
    unsigned operators = parser->operators;
    TRY(cast_parse(parser, &node.cast));
    if (cast_is_number(&node.cast) == number) {
        *result = parser_finish(parser, start, node);
    } else {
        parser->cursor->position = end;
        parser->operators = operators;
    }
    return NULL;
}

static const struct binary_operator *take_operator(struct parser *parser, enum precedence lowest)
{
    size_t start = parser->cursor->position;
    for (size_t i = 0; i < ARRAY_LENGTH(binary_operators); i++) {
        if (!parser_take(parser, binary_operators[i].sign))
            continue;
        if (binary_operators[i].precedence >= lowest)
            return &binary_operators[i];
        break;
    }
    parser->cursor->position = start;
    return NULL;
}

static bool is_bare_comparison(const struct expr *expr)
{
    return expr->kind == EXPR_BINARY && !expr->parenthesized && operation_compares(expr->operation);
}

/* C compares first, which is hardly ever what was meant. */
static struct error *refuse_comparison_in_mask(const struct expr *node)
{
    bool on_right = is_bare_comparison(node->right);
    if (node->operation < OPERATION_BIT_AND || node->operation > OPERATION_BIT_OR ||
        !(on_right || is_bare_comparison(node->operand)))
        return NULL;
    const struct expr *comparison = on_right ? node->right : node->operand;
    return error_hint(error_at(ERROR_USAGE, node->span,
                               "this needs parentheses: in C, '%.*s' is done before '%.*s'",
                               SPAN_TEXT(comparison->name_span), SPAN_TEXT(node->name_span)),
                      "write (a %.*s b) %.*s c to compare the bits, or put '%.*s' in parentheses",
                      SPAN_TEXT(node->name_span), SPAN_TEXT(comparison->name_span),
                      SPAN_TEXT(comparison->span));
}

static struct error *parse_binary(struct parser *parser, enum precedence lowest,
                                  const struct expr **result)
{
    struct cursor *cursor = parser->cursor;
    parser_skip_spaces(parser);
    size_t start = cursor->position;
    TRY(parse_unary(parser, result));
    TRY(try_type(parser, start, true, result));
    for (;;) {
        if (lowest <= PRECEDENCE_TEXT_TYPE &&
            !((*result)->kind == EXPR_TYPED && !(*result)->parenthesized))
            TRY(try_type(parser, start, false, result));
        const struct binary_operator *found = take_operator(parser, lowest);
        if (!found)
            return NULL;
        struct expr node = {
            .kind = EXPR_BINARY,
            .operation = found->operation,
            .operand = *result,
            .name_span = cursor_span_from(cursor, cursor->position - strlen(found->sign)),
        };
        TRY(parser_count_operator(parser));
        TRY(parse_binary(parser, found->precedence + 1, &node.right));
        *result = parser_finish(parser, start, node);
        TRY(refuse_comparison_in_mask(*result));
    }
}

struct error *expr_parse(struct parser *parser, const struct expr **expr)
{
    parser_skip_spaces(parser);
    size_t start = parser->cursor->position;
    TRY(parse_binary(parser, PRECEDENCE_OR, expr));
    if (!parser_take(parser, "?"))
        return NULL;
    struct expr node = {.kind = EXPR_CONDITIONAL, .condition = *expr};
    TRY(parser_count_operator(parser));
    bool colon_was_taken = parser->colon_is_taken;
    parser->colon_is_taken = true;
    TRY(expr_parse(parser, &node.operand));
    parser->colon_is_taken = colon_was_taken;
    if (!parser_take(parser, ":"))
        return cursor_expected(parser->cursor, "the ':' that goes with '?'");
    TRY(expr_parse(parser, &node.right));
    *expr = parser_finish(parser, start, node);
    return NULL;
}

struct error *parse_bracketed(struct parser *parser, const char *closer, const struct expr **result)
{
    TRY(parser_count_operator(parser));
    bool colon_was_taken = parser->colon_is_taken;
    parser->colon_is_taken = false;
    parser->open_brackets++;
    TRY(expr_parse(parser, result));
    cursor_skip_spaces(parser->cursor);
    parser->open_brackets--;
    parser->colon_is_taken = colon_was_taken;
    if (cursor_take(parser->cursor, closer))
        return NULL;
    return cursor_expected(parser->cursor, *closer == ']' ? "']'" : "')'");
}
