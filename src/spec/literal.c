/* Numbers, characters and strings, as C writes them. A number may also have a unit. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/system.h"
#include "spec/parser.h"

enum {
    NOT_A_DIGIT = 16
};

static unsigned digit_value(char character)
{
    int digit = tolower((unsigned char)character);
    if (!isxdigit(digit))
        return NOT_A_DIGIT;
    return (unsigned)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
}

static struct span rest_of_number(struct cursor *cursor, size_t start)
{
    while (is_identifier_character(cursor_peek(cursor)) || cursor_peek(cursor) == '.')
        cursor->position++;
    return cursor_span_from(cursor, start);
}

static struct error *malformed_number(struct cursor *cursor, size_t start)
{
    bool has_fraction = cursor_peek(cursor) == '.';
    struct error *error = error_at(ERROR_USAGE, rest_of_number(cursor, start),
                                   "syntax error: expected a number, such as 3, 0x10, 4K or 10ms");
    if (has_fraction)
        error_hint(error, "BPF has no floating-point numbers; for 1.5s, write 1500ms");
    return error;
}

static struct error *too_large(struct cursor *cursor, size_t start)
{
    return error_at(ERROR_USAGE, rest_of_number(cursor, start),
                    "this number does not fit in 64 bits");
}

struct error *parse_digits(struct cursor *cursor, uint64_t *number)
{
    size_t start = cursor->position;
    unsigned base = cursor_peek(cursor) == '0' ? 8 : 10;
    if (cursor_take(cursor, "0x") || cursor_take(cursor, "0X"))
        base = 16;
    else if (cursor_take(cursor, "0b") || cursor_take(cursor, "0B"))
        base = 2;
    if (digit_value(cursor_peek(cursor)) >= base)
        return malformed_number(cursor, start);
    for (*number = 0; digit_value(cursor_peek(cursor)) < base; cursor->position++) {
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit_value(cursor_peek(cursor)), number))
            return too_large(cursor, start);
    }
    return isdigit((unsigned char)cursor_peek(cursor)) ? malformed_number(cursor, start) : NULL;
}

/* 0 if `suffix` is not a unit. */
static uint64_t unit_factor(const char *suffix)
{
    static const struct {
        const char *name;
        uint64_t factor;
    } units[] = {{"ns", 1},      {"us", 1000},   {"ms", NS_PER_MS}, {"s", NS_PER_SECOND},
                 {"k", 1 << 10}, {"K", 1 << 10}, {"M", 1 << 20},    {"G", 1 << 30}};
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        if (strcmp(suffix, units[i].name) == 0)
            return units[i].factor;
    }
    return 0;
}

static bool is_c_suffix(const char *suffix)
{
    static const char *const suffixes[] = {"", "u", "l", "ll", "ul", "ull", "lu", "llu"};
    for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++) {
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    }
    return false;
}

/* The first that the suffix allows and that holds the number. */
static const char *type_of_number(uint64_t number, bool is_decimal, const char *suffix)
{
    bool is_unsigned = strpbrk(suffix, "uU");
    bool is_long = strpbrk(suffix, "lL");
    if (!is_long && !is_unsigned && number <= INT32_MAX)
        return "int";
    if (!is_long && (is_unsigned || !is_decimal) && number <= UINT32_MAX)
        return "unsigned int";
    return !is_unsigned && number <= INT64_MAX ? "long" : "unsigned long";
}

static struct error *parse_number(struct cursor *cursor, struct expr *node)
{
    size_t start = cursor->position;
    TRY(parse_digits(cursor, &node->number));
    const char *suffix = cursor_take_identifier(cursor);
    suffix = suffix ? suffix : "";
    uint64_t factor = unit_factor(suffix);
    if (cursor_peek(cursor) == '.' || !(factor || is_c_suffix(suffix)))
        return malformed_number(cursor, start);
    if (factor && __builtin_mul_overflow(node->number, factor, &node->number))
        return too_large(cursor, start);
    node->type.name =
        type_of_number(node->number, cursor->text[start] != '0', factor ? "l" : suffix);
    return NULL;
}

/* The backslash is already taken. */
static struct error *parse_escape(struct cursor *cursor, char *byte)
{
    static const char letters[] = "abefnrtv\\'\"?";
    static const char meanings[] = "\a\b\x1b\f\n\r\t\v\\'\"?";
    size_t start = cursor->position - 1;
    const char *letter = cursor_peek(cursor) ? strchr(letters, cursor_peek(cursor)) : NULL;
    if (letter) {
        cursor->position++;
        *byte = meanings[letter - letters];
        return NULL;
    }
    unsigned base = cursor_take(cursor, "x") ? 16 : 8;
    unsigned number = 0;
    unsigned digits = 0;
    for (; digit_value(cursor_peek(cursor)) < base && digits < (base == 8 ? 3U : 2U); digits++)
        number = base * number + digit_value(cursor->text[cursor->position++]);
    if (!digits || number > UINT8_MAX)
        return error_at(ERROR_USAGE, cursor_span_from(cursor, start),
                        "syntax error: expected an escape, such as \\n, \\0 or \\x1b");
    *byte = (char)number;
    return NULL;
}

static struct error *parse_quoted(struct cursor *cursor, const char *quote, struct expr *node)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    while (!cursor_take(cursor, quote)) {
        char byte = cursor_peek(cursor);
        if (!byte)
            return cursor_expected(cursor, "a closing quote");
        cursor->position++;
        if (byte == '\\')
            TRY(parse_escape(cursor, &byte));
        buffer_add_char(&text, byte);
    }
    node->name = arena_copy(cursor->arena, buffer_text(&text), text.length + 1);
    node->number = text.length;
    return NULL;
}

struct error *try_literal(struct parser *parser, const struct expr **result)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    struct expr node = {.kind = EXPR_NUMBER};
    if (isdigit((unsigned char)cursor_peek(cursor))) {
        TRY(parse_number(cursor, &node));
    } else if (cursor_take(cursor, "\"") || cursor_take(cursor, "\\\"")) {
        node.kind = EXPR_STRING;
        TRY(parse_quoted(cursor, "\"", &node));
    } else if (cursor_take(cursor, "'")) {
        TRY(parse_quoted(cursor, "'", &node));
        if (node.number != 1)
            return error_hint(error_at(ERROR_USAGE, cursor_span_from(cursor, start),
                                       "syntax error: expected one byte between single quotes"),
                              "a string goes in double quotes");
        node.number = (uint8_t)node.name[0];
        node.type.name = "char";
    } else {
        return NULL;
    }
    *result = parser_finish(parser, start, node);
    return NULL;
}
