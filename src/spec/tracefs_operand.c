/* The operands of the kernel's kprobe_events file: %di, @SYMBOL, +8(%si), \IMM and the $ names. */
#include <ctype.h>

#include "spec/parser.h"

bool starts_memory_operand(const char *text)
{
    if (*text != '+' && *text != '-')
        return false;
    text += 1 + (text[1] == 'u');
    if (!isdigit((unsigned char)*text))
        return false;
    while (isalnum((unsigned char)*text))
        text++;
    return *text == '(';
}

static struct error *parse_signed(struct cursor *cursor, struct expr *node)
{
    bool negative = !cursor_take(cursor, "+") && cursor_take(cursor, "-");
    node->user_memory = node->kind == EXPR_MEMORY && cursor_take(cursor, "u");
    TRY(parse_digits(cursor, &node->number));
    node->number = negative ? -node->number : node->number;
    return NULL;
}

static struct error *parse_memory(struct parser *parser, struct expr *node)
{
    TRY(parse_signed(parser->cursor, node));
    if (!cursor_take(parser->cursor, "("))
        return cursor_expected(parser->cursor, "'(' after the offset");
    return parse_bracketed(parser, ")", &node->operand);
}

/* The @ is already taken. */
static struct error *parse_symbol(struct parser *parser, struct expr *node)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    struct expr address = {.kind = EXPR_IMMEDIATE};
    if (isdigit((unsigned char)cursor_peek(cursor))) {
        TRY(parse_digits(cursor, &address.number));
    } else {
        /* A compiler names a function's static `count.0` or `main.count`. */
        while (is_identifier_character(cursor_peek(cursor)) || cursor_peek(cursor) == '.')
            cursor->position++;
        if (cursor->position == start)
            return cursor_expected(cursor, "a symbol or an address after '@'");
        address.kind = EXPR_SYMBOL;
        address.name = arena_strndup(cursor->arena, cursor->text + start, cursor->position - start);
    }
    node->operand = parser_finish(parser, start, address);
    const char *next = cursor->text + cursor->position;
    bool has_offset = (*next == '+' || *next == '-') && isdigit((unsigned char)next[1]);
    return has_offset ? parse_signed(cursor, node) : NULL;
}

struct error *try_tracefs_operand(struct parser *parser, const struct expr **result)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    struct expr node = {.kind = EXPR_MEMORY};
    if (starts_memory_operand(cursor->text + start)) {
        TRY(parse_memory(parser, &node));
    } else if (cursor_take(cursor, "@")) {
        TRY(parse_symbol(parser, &node));
    } else if (cursor_take(cursor, "\\")) {
        node.kind = EXPR_IMMEDIATE;
        TRY(parse_signed(cursor, &node));
    } else if (cursor_peek(cursor) == '%' && isalpha((unsigned char)cursor->text[start + 1])) {
        cursor->position++;
        node.kind = EXPR_REGISTER;
        node.name = cursor_take_identifier(cursor);
        parser->names_registers = true;
    } else if (cursor_peek(cursor) == '$') {
        TRY(parse_built_in(parser, &node));
    } else {
        return NULL;
    }
    *result = parser_finish(parser, start, node);
    return NULL;
}
