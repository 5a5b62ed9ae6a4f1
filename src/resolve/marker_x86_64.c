/* The operands of USDT notes on x86-64, in AT&T's syntax or, under -masm=intel, in Intel's. */
#include "resolve/marker_syntax.h"

#include <ctype.h>

#include "base/text.h"

/* The table has the names of 8 and 4 bytes, and spells those of the old registers as their low 2.
 */
static const struct fetch *find_register(struct operand_parser *parser, const char *name,
                                         unsigned *size)
{
    struct arena *arena = parser->arena;
    if (!name)
        return NULL;
    if (text_starts_with(name + 1, "mm") && strchr("xyz", *name) && isdigit((unsigned char)name[3]))
        return operand_parser_fail(parser, STATUS_FLOAT_REGISTER);
    const struct fetch *whole = operand_parser_register(parser, name, size);
    if (whole) {
        *size = strchr("re", *name) ? *size : sizeof(uint16_t);
        return whole;
    }
    int stem = (int)strlen(name) - 1;
    char last = name[stem];
    bool is_numbered = *name == 'r' && isdigit((unsigned char)name[1]);
    if (!strchr(is_numbered ? "wb" : stem == 1 ? "lh" : stem == 2 && *name != 'r' ? "l" : "", last))
        return NULL;
    whole = operand_parser_register(
        parser, arena_printf(arena, "%.*s%s", stem, name, stem == 1 ? "x" : ""), size);
    *size = last == 'w' ? sizeof(uint16_t) : 1;
    return whole && last == 'h' ? fetch_with_constant(arena, FETCH_SHIFT_RIGHT, whole, 8) : whole;
}

static const struct fetch *in_address(struct operand_parser *parser, const struct fetch *contents,
                                      unsigned size)
{
    return contents && size == sizeof(uint64_t)
               ? contents
               : operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
}

static const struct fetch *scale(struct operand_parser *parser, const struct fetch *index,
                                 uint64_t factor)
{
    return factor == 1 ? index : fetch_with_constant(parser->arena, FETCH_MULTIPLY, index, factor);
}

static const struct fetch *att_address_register(struct operand_parser *parser)
{
    unsigned size = 0;
    operand_parser_expect(parser, "%");
    const struct fetch *contents = find_register(parser, operand_parser_word(parser), &size);
    return in_address(parser, contents, size);
}

/* DISPLACEMENT(BASE,INDEX,SCALE), in which any part may be missing. */
static const struct fetch *att_address(struct operand_parser *parser)
{
    const struct fetch *displacement = *parser->next == '('
                                           ? fetch_constant(parser->arena, 0)
                                           : operand_parser_sum(parser, operand_parser_term);
    if (!operand_parser_take(parser, "("))
        return displacement;
    if (operand_parser_take(parser, "%rip)"))
        return parser->symbol_count ? displacement
                                    : operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
    const struct fetch *address =
        *parser->next == ',' ? fetch_constant(parser->arena, 0) : att_address_register(parser);
    if (operand_parser_take(parser, ",")) {
        const struct fetch *index = att_address_register(parser);
        uint64_t factor = operand_parser_take(parser, ",") ? operand_parser_number(parser) : 1;
        address = operand_parser_add(parser, address, scale(parser, index, factor));
    }
    operand_parser_expect(parser, ")");
    return operand_parser_add(parser, address, displacement);
}

static const struct fetch *att_operand(struct operand_parser *parser)
{
    if (operand_parser_take(parser, "$"))
        return operand_parser_sum(parser, operand_parser_term);
    if (operand_parser_take(parser, "%fs:"))
        return operand_parser_fail(parser, STATUS_THREAD_LOCAL);
    if (!operand_parser_take(parser, "%")) {
        parser->operand->in_memory = true;
        return att_address(parser);
    }
    unsigned size = 0;
    const struct fetch *contents = find_register(parser, operand_parser_word(parser), &size);
    return contents ? operand_parser_in_register(parser, contents, size)
                    : operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
}

/* gcc writes rsi*8, and clang 8*rsi. */
static const struct fetch *intel_term(struct operand_parser *parser)
{
    operand_parser_take(parser, "offset ");
    const char *start = parser->next;
    const char *name = operand_parser_word(parser);
    /* The symbol beside it is the whole address. */
    if (name && strcmp(name, "rip") == 0)
        return fetch_constant(parser->arena, 0);
    unsigned size = 0;
    const struct fetch *term = find_register(parser, name, &size);
    if (term)
        return scale(parser, in_address(parser, term, size),
                     operand_parser_take(parser, "*") ? operand_parser_number(parser) : 1);
    parser->next = start;
    term = operand_parser_term(parser);
    if (term->op != FETCH_CONSTANT || !operand_parser_take(parser, "*"))
        return term;
    const struct fetch *index = find_register(parser, operand_parser_word(parser), &size);
    return scale(parser, in_address(parser, index, size), term->number);
}

static const struct fetch *intel_address(struct operand_parser *parser)
{
    if (operand_parser_take(parser, "fs:"))
        return operand_parser_fail(parser, STATUS_THREAD_LOCAL);
    operand_parser_take(parser, "ds:");
    bool is_relative = strstr(parser->next, "[rip") != NULL;
    const struct fetch *address = *parser->next == '['
                                      ? fetch_constant(parser->arena, 0)
                                      : operand_parser_sum(parser, operand_parser_term);
    if (operand_parser_take(parser, "[")) {
        address = operand_parser_add(parser, operand_parser_sum(parser, intel_term), address);
        operand_parser_expect(parser, "]");
    }
    return is_relative && !parser->symbol_count
               ? operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION)
               : address;
}

static const struct fetch *intel_operand(struct operand_parser *parser)
{
    const char *pointer = strstr(parser->next, " PTR ");
    if (pointer || strchr(parser->next, '[')) {
        parser->next = pointer ? pointer + strlen(" PTR ") : parser->next;
        parser->operand->in_memory = true;
        return intel_address(parser);
    }
    if (operand_parser_take(parser, "OFFSET FLAT:"))
        return operand_parser_sum(parser, operand_parser_term);
    const char *name = operand_parser_word(parser);
    unsigned size = 0;
    const struct fetch *contents = find_register(parser, name, &size);
    if (contents)
        return operand_parser_in_register(parser, contents, size);
    /* A bare number is an address to AT&T, so another operand has to show whose syntax this is. */
    bool is_known = parser->note[strspn(parser->note, TEXT_DIGITS "-f@ ")] != '\0';
    return name || !is_known ? operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION)
                             : operand_parser_sum(parser, operand_parser_term);
}

const struct fetch *marker_syntax_x86_64(struct operand_parser *parser)
{
    return strpbrk(parser->note, "%$") ? att_operand(parser) : intel_operand(parser);
}
