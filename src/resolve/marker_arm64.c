/* The operands of USDT notes on arm64: x0, 5, [sp, 12], [x0, w1, sxtw 2], [x0, #:lo12:name]. */
#include "resolve/marker_syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOW_12_BITS = 0xfff,
    LARGEST_SHIFT = 4,
};

/* NULL, with nothing taken, if no register is next. */
static const struct fetch *take_register(struct operand_parser *parser, unsigned *size)
{
    const char *start = parser->next;
    const char *name = operand_parser_word(parser);
    const struct fetch *contents = operand_parser_register(parser, name, size);
    if (name && (strcmp(name, "xzr") == 0 || strcmp(name, "wzr") == 0))
        return fetch_constant(parser->arena, 0);
    if (name && strchr("vqdshb", *name) && isdigit((unsigned char)name[1]))
        return operand_parser_fail(parser, STATUS_FLOAT_REGISTER);
    parser->next = contents ? parser->next : start;
    return contents;
}

static const struct fetch *take_index(struct operand_parser *parser, const struct fetch *index,
                                      unsigned size)
{
    bool is_changed = operand_parser_take(parser, ",");
    if (size == sizeof(uint32_t)) {
        bool is_signed = operand_parser_take(parser, "sxtw");
        if (!is_signed)
            operand_parser_expect(parser, "uxtw");
        index = fetch_extend(parser->arena, index, 32, is_signed);
    } else if (is_changed && !operand_parser_take(parser, "sxtx")) {
        operand_parser_expect(parser, "lsl");
    }
    if (!is_changed || *parser->next == ']')
        return index;
    operand_parser_take(parser, "#");
    uint64_t shift = operand_parser_number(parser);
    return shift > LARGEST_SHIFT
               ? operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION)
               : fetch_with_constant(parser->arena, FETCH_SHIFT_LEFT, index, shift);
}

static const struct fetch *take_offset(struct operand_parser *parser)
{
    unsigned size = 0;
    const struct fetch *index = take_register(parser, &size);
    if (index)
        return take_index(parser, index, size);
    operand_parser_take(parser, "#");
    if (operand_parser_take(parser, ":tprel"))
        return operand_parser_fail(parser, STATUS_THREAD_LOCAL);
    bool is_in_page = operand_parser_take(parser, ":lo12:");
    const struct fetch *offset = operand_parser_sum(parser, operand_parser_term);
    if (!is_in_page)
        return offset;
    /* A file is loaded at a whole page. */
    uint64_t address;
    return fetch_split_offset(offset, &address)->op == FETCH_LOAD_BIAS
               ? fetch_constant(parser->arena, address & LOW_12_BITS)
               : operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
}

static const struct fetch *take_address(struct operand_parser *parser)
{
    unsigned size = 0;
    const struct fetch *address = take_register(parser, &size);
    if (!address || size != sizeof(uint64_t))
        return operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
    if (operand_parser_take(parser, ","))
        address = operand_parser_add(parser, address, take_offset(parser));
    operand_parser_expect(parser, "]");
    return address;
}

/* It is written in decimal, as in 1.5e+0. */
static const struct fetch *take_float(struct operand_parser *parser)
{
    char *end;
    union {
        float single;
        double whole;
        uint64_t bits;
    } number = {.bits = 0};
    double value = strtod(parser->next, &end);
    if (parser->operand->size == sizeof(float))
        number.single = (float)value;
    else
        number.whole = value;
    if (end == parser->next || strchr(parser->next, 'x'))
        return operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
    parser->next = end;
    return fetch_constant(parser->arena, number.bits);
}

const struct fetch *marker_syntax_arm64(struct operand_parser *parser)
{
    parser->operand->in_memory = operand_parser_take(parser, "[");
    if (parser->operand->in_memory)
        return take_address(parser);
    unsigned size = 0;
    const struct fetch *contents = take_register(parser, &size);
    if (contents)
        return operand_parser_in_register(parser, contents, size);
    operand_parser_take(parser, "#");
    return parser->operand->is_float ? take_float(parser)
                                     : operand_parser_sum(parser, operand_parser_term);
}
