/* The operands of USDT notes on ppc64le: the register 9 or %r9, the constant i5, and the memory at
 * 8(9) or at 9,10. */
#include "resolve/marker_syntax.h"

#include <inttypes.h>
#include <string.h>

static const struct fetch *take_register(struct operand_parser *parser)
{
    operand_parser_take(parser, "%");
    if (operand_parser_take(parser, "f") || operand_parser_take(parser, "v"))
        return operand_parser_fail(parser, STATUS_FLOAT_REGISTER);
    operand_parser_take(parser, "r");
    unsigned size;
    const struct fetch *contents = operand_parser_register(
        parser, arena_printf(parser->arena, "r%" PRIu64, operand_parser_number(parser)), &size);
    return contents ? contents : operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
}

/* As a base, register 0 stands for the number. */
static const struct fetch *take_base(struct operand_parser *parser)
{
    const struct fetch *base = take_register(parser);
    return base->op == FETCH_REGISTER && base->number == 0 ? fetch_constant(parser->arena, 0)
                                                           : base;
}

const struct fetch *marker_syntax_ppc64le(struct operand_parser *parser)
{
    parser->operand->in_memory = strpbrk(parser->next, "(,") != NULL;
    if (!parser->operand->in_memory)
        return operand_parser_take(parser, "i") ? operand_parser_sum(parser, operand_parser_term)
                                                : take_register(parser);
    if (strchr(parser->next, ',')) {
        const struct fetch *base = take_base(parser);
        operand_parser_expect(parser, ",");
        return operand_parser_add(parser, base, take_register(parser));
    }
    const struct fetch *offset = operand_parser_sum(parser, operand_parser_term);
    operand_parser_expect(parser, "(");
    const struct fetch *base = take_base(parser);
    operand_parser_expect(parser, ")");
    return operand_parser_add(parser, base, offset);
}
