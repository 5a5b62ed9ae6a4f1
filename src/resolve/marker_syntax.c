#include "resolve/marker_syntax.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/text.h"

const struct fetch *operand_parser_fail(struct operand_parser *parser, enum value_status status)
{
    if (parser->status == STATUS_OK)
        parser->status = status;
    return fetch_unavailable(parser->arena, status);
}

static void skip_spaces(struct operand_parser *parser)
{
    parser->next += strspn(parser->next, " ");
}

bool operand_parser_take(struct operand_parser *parser, const char *text)
{
    skip_spaces(parser);
    bool is_next = text_starts_with(parser->next, text);
    parser->next += is_next ? strlen(text) : 0;
    return is_next;
}

void operand_parser_expect(struct operand_parser *parser, const char *text)
{
    if (!operand_parser_take(parser, text))
        operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
}

const char *operand_parser_word(struct operand_parser *parser)
{
    skip_spaces(parser);
    size_t length = strspn(parser->next, TEXT_LETTERS TEXT_DIGITS ".$");
    if (length == 0 || isdigit((unsigned char)*parser->next))
        return NULL;
    parser->next += length;
    return arena_strndup(parser->arena, parser->next - length, length);
}

uint64_t operand_parser_number(struct operand_parser *parser)
{
    skip_spaces(parser);
    char *end;
    errno = 0;
    uint64_t number = strtoull(parser->next, &end, 0);
    if (errno || !isdigit((unsigned char)*parser->next))
        operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
    parser->next = end;
    return number;
}

const struct fetch *operand_parser_term(struct operand_parser *parser)
{
    const char *name = operand_parser_word(parser);
    if (!name)
        return fetch_constant(parser->arena, operand_parser_number(parser));
    /* A relocation's name follows, as in counter@tpoff. */
    if (*parser->next == '@')
        return operand_parser_fail(parser,
                                   strstr(parser->next, "tpoff") || strstr(parser->next, "tprel")
                                       ? STATUS_THREAD_LOCAL
                                       : STATUS_UNSUPPORTED_LOCATION);
    uint64_t address = 0;
    enum value_status status = parser->symbol_count++
                                   ? STATUS_UNSUPPORTED_LOCATION
                                   : parser->symbols.find(parser->symbols.context, name, &address);
    return status == STATUS_OK ? fetch_link_address(parser->arena, address)
                               : operand_parser_fail(parser, status);
}

const struct fetch *operand_parser_sum(struct operand_parser *parser,
                                       const struct fetch *(*term)(struct operand_parser *))
{
    const struct fetch *sum = NULL;
    do {
        bool is_subtracted = operand_parser_take(parser, "-");
        const struct fetch *next = term(parser);
        if (is_subtracted)
            next = next->op == FETCH_CONSTANT
                       ? fetch_constant(parser->arena, -next->number)
                       : operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
        sum = sum ? operand_parser_add(parser, sum, next) : next;
    } while (operand_parser_take(parser, "+") || *parser->next == '-');
    return sum;
}

const struct fetch *operand_parser_add(struct operand_parser *parser, const struct fetch *left,
                                       const struct fetch *right)
{
    bool is_swapped = left->op == FETCH_CONSTANT;
    return fetch_binary(parser->arena, FETCH_ADD, is_swapped ? right : left,
                        is_swapped ? left : right);
}

const struct fetch *operand_parser_register(struct operand_parser *parser, const char *name,
                                            unsigned *size)
{
    const struct arch *arch = parser->arch;
    for (unsigned number = 0; name && number < arch->register_count; number++) {
        const struct arch_register *known = &arch->registers[number];
        bool is_half = known->low_half_name && strcmp(known->low_half_name, name) == 0;
        if (number != arch->instruction_pointer &&
            (is_half || (known->name && strcmp(known->name, name) == 0) ||
             (known->assembly_name && strcmp(known->assembly_name, name) == 0))) {
            *size = is_half ? sizeof(uint32_t) : sizeof(uint64_t);
            return fetch_register(parser->arena, number);
        }
    }
    return NULL;
}

const struct fetch *operand_parser_in_register(struct operand_parser *parser,
                                               const struct fetch *contents, unsigned size)
{
    if (parser->operand->size == 0)
        parser->operand->size = size;
    return contents;
}
