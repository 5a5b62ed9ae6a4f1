/* The operands of the kernel's kprobe_events file: %di, @SYMBOL, +8(%si), \IMM and the $ names. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "spec/parser.h"

enum {
    LAST_ARGUMENT = 64,
    LAST_STACK_ENTRY = 2048,
};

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

static bool is_numbered(const char *name, const char *prefix, uint64_t *number)
{
    if (!text_starts_with(name, prefix))
        return false;
    const char *digits = name + strlen(prefix);
    char *end;
    *number = strtoull(digits, &end, 10);
    return end != digits && !*end;
}

static struct error *parse_built_in(struct parser *parser, struct expr *node)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    const char *name = cursor_take_identifier(cursor);
    struct span span = cursor_span_from(cursor, start);
    if (strcmp(name, "$retval") == 0) {
        node->kind = EXPR_RESULT;
    } else if (strcmp(name, "$duration") == 0) {
        node->kind = EXPR_DURATION;
    } else if (strcmp(name, "$entry") == 0) {
        node->kind = EXPR_ENTRY;
        TRY(parser_count_operator(parser));
        if (!cursor_take(cursor, "("))
            return cursor_expected(cursor, "'(' after $entry");
        return parse_bracketed(parser, ")", &node->operand);
    } else if (strcmp(name, "$stack") == 0) {
        node->kind = EXPR_STACK;
    } else if (is_numbered(name, "$stack", &node->number)) {
        node->kind = EXPR_STACK_ENTRY;
        if (node->number > LAST_STACK_ENTRY)
            return error_at(ERROR_USAGE, span, "the stack's entries are $stack0 to $stack%d",
                            LAST_STACK_ENTRY);
    } else if (is_numbered(name, "$arg", &node->number)) {
        node->kind = EXPR_ARGUMENT;
        if (node->number < 1 || node->number > LAST_ARGUMENT)
            return error_at(ERROR_USAGE, span, "the arguments are $arg1 to $arg%d", LAST_ARGUMENT);
    } else if (strcmp(name, "$params") == 0 || strcmp(name, "$vars") == 0) {
        return error_at(ERROR_USAGE, span, "syntax error: %s stands alone, as a whole word", name);
    } else {
        const char *names[] = {"$params", "$vars",   "$arg1",     "$stack",
                               "$stack0", "$retval", "$duration", "$entry"};
        return suggest_among(error_at(ERROR_USAGE, span, "no built-in variable '%s'", name), name,
                             "This version has", &(struct strings){names, ARRAY_LENGTH(names)});
    }
    return NULL;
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
        parser->names_registers = true;
    } else {
        return NULL;
    }
    *result = parser_finish(parser, start, node);
    return NULL;
}
