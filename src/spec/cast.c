/* The TYPE in `:TYPE`, which says how a value is read and shown. */
#include <ctype.h>
#include <string.h>

#include "base/suggest.h"
#include "spec/parser.h"

static const struct {
    const char *name;
    enum cast_kind kind;
    unsigned size;
} casts[] = {
    {"u8", CAST_UNSIGNED, 1},  {"u16", CAST_UNSIGNED, 2},    {"u32", CAST_UNSIGNED, 4},
    {"u64", CAST_UNSIGNED, 8}, {"s8", CAST_SIGNED, 1},       {"s16", CAST_SIGNED, 2},
    {"s32", CAST_SIGNED, 4},   {"s64", CAST_SIGNED, 8},      {"x8", CAST_HEX, 1},
    {"x16", CAST_HEX, 2},      {"x32", CAST_HEX, 4},         {"x64", CAST_HEX, 8},
    {"u", CAST_UNSIGNED, 0},   {"s", CAST_SIGNED, 0},        {"x", CAST_HEX, 0},
    {"char", CAST_CHAR, 1},    {"string", CAST_STRING, 0},   {"ustring", CAST_USER_STRING, 0},
    {"bytes", CAST_BYTES, 0},  {"be16", CAST_BIG_ENDIAN, 2}, {"be32", CAST_BIG_ENDIAN, 4},
    {"errno", CAST_ERRNO, 0},  {"signal", CAST_SIGNAL, 0},   {"syscall", CAST_SYSCALL, 0},
    {"path", CAST_PATH, 0},    {"argv", CAST_ARGV, 0},       {"sockaddr", CAST_SOCKADDR, 0},
    {"ipv4", CAST_IPV4, 4},    {"ipv6", CAST_IPV6, 16},      {"symbol", CAST_SYMBOL, 8},
};

bool cast_starts_as_text(const struct cursor *cursor)
{
    for (size_t i = 0; i < ARRAY_LENGTH(casts); i++) {
        struct cursor ahead = *cursor;
        if (casts[i].kind >= CAST_STRING && cursor_take_keyword(&ahead, casts[i].name))
            return true;
    }
    return false;
}

/* The b is already taken. */
static struct error *parse_bitfield(struct cursor *cursor, size_t start, struct cast *cast)
{
    uint64_t width;
    uint64_t offset;
    uint64_t container;
    TRY(parse_digits(cursor, &width));
    if (!cursor_take(cursor, "@"))
        return cursor_expected(cursor, "'@' and the offset of the bits, as in b2@4/32");
    TRY(parse_digits(cursor, &offset));
    if (!cursor_take(cursor, "/"))
        return cursor_expected(cursor, "'/' and the size of the container, as in b2@4/32");
    TRY(parse_digits(cursor, &container));
    bool is_size = container == 8 || container == 16 || container == 32 || container == 64;
    if (!is_size || !width || width > container || offset > container - width)
        return error_hint(error_at(ERROR_USAGE, cursor_span_from(cursor, start),
                                   "these bits are not inside a container of 8, 16, 32 or 64"),
                          "b2@4/32 is 2 bits, above the lowest 4, of a 32-bit number");
    *cast = (struct cast){.kind = CAST_UNSIGNED,
                          .size = (unsigned)container / 8,
                          .bit_width = (unsigned)width,
                          .bit_offset = (unsigned)offset};
    return NULL;
}

static struct error *parse_name(struct cursor *cursor, struct cast *cast)
{
    size_t start = cursor->position;
    if (cursor_take(cursor, "b") && isdigit((unsigned char)cursor_peek(cursor)))
        return parse_bitfield(cursor, start, cast);
    cursor->position = start;
    const char *name = cursor_take_identifier(cursor);
    if (!name)
        return cursor_expected(cursor, "a type after ':', such as u32 or string");

    struct strings known = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(casts); i++) {
        if (strcmp(name, casts[i].name) == 0) {
            *cast = (struct cast){.kind = casts[i].kind, .size = casts[i].size};
            return NULL;
        }
        strings_add(&known, cursor->arena, casts[i].name);
    }
    return suggest_among(
        error_at(ERROR_USAGE, cursor_span_from(cursor, start), "no type '%s'", name), name, "Types",
        &known);
}

/* The bracket is already taken. */
static struct error *parse_count(struct parser *parser, struct cast *cast)
{
    const struct expr *count;
    TRY(parse_bracketed(parser, "]", &count));
    if (count->kind != EXPR_NUMBER || count->number < 1 || count->number > EXPR_MOST_ELEMENTS)
        return error_hint(error_at(ERROR_USAGE, count->span,
                                   "the count after a type is a number from 1 to %d",
                                   EXPR_MOST_ELEMENTS),
                          "bytes(LEN) reads more, and a length that varies");
    cast->count = (unsigned)count->number;
    return NULL;
}

struct error *cast_parse(struct parser *parser, struct cast *cast)
{
    struct cursor *cursor = parser->cursor;
    size_t start = cursor->position;
    TRY(parse_name(cursor, cast));
    if (cast->kind >= CAST_STRING && cast->kind <= CAST_BYTES && cursor_take(cursor, "("))
        TRY(parse_bracketed(parser, ")", &cast->length));
    if (cursor_take(cursor, "["))
        TRY(parse_count(parser, cast));
    cast->span = cursor_span_from(cursor, start);
    return NULL;
}
