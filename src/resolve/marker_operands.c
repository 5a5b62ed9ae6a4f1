#include "resolve/marker_operands.h"

#include <elf.h>
#include <stdlib.h>

#include "base/text.h"
#include "resolve/marker_syntax.h"

enum {
    /* <sys/sdt.h> stops at 12. */
    MOST_OPERANDS = 64,
    LONGEST_OPERAND = 4096,
    LARGEST_ARGUMENT = 1 << 16,
};

/* The length of the "-4@" or "8f@" that `text` starts with, or 0. */
static size_t prefix_length(const char *text)
{
    size_t sign = *text == '-';
    size_t digits = strspn(text + sign, TEXT_DIGITS);
    size_t length = sign + digits + (text[sign + digits] == 'f');
    return digits && text[length] == '@' ? length + 1 : 0;
}

/* An operand may have spaces in it. They are between brackets, after a comma, or in Intel's syntax
 * next to one of its capital words. */
static size_t operand_length(const char *text)
{
    int depth = 0;
    size_t length = 0;
    for (; text[length]; length++) {
        depth += strchr("[(", text[length]) != NULL;
        depth -= strchr("])", text[length]) != NULL;
        if (text[length] != ' ')
            continue;
        bool goes_on = depth > 0 || text[length - 1] == ',' ||
                       text_starts_with(text + length, " PTR ") ||
                       text_starts_with(text + length, " FLAT:") ||
                       (length >= 3 && text_starts_with(text + length - 3, "PTR "));
        if (!goes_on || prefix_length(text + length + 1))
            break;
    }
    return length;
}

static const struct fetch *parse_place(struct operand_parser *parser)
{
    if (strlen(parser->next) > LONGEST_OPERAND)
        return operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
    switch (parser->arch->elf_machine) {
    case EM_X86_64:
        return marker_syntax_x86_64(parser);
    case EM_AARCH64:
        return marker_syntax_arm64(parser);
    case EM_PPC64:
        return marker_syntax_ppc64le(parser);
    default:
        return operand_parser_fail(parser, STATUS_UNSUPPORTED_LOCATION);
    }
}

static void parse_operand(struct operand_parser parser)
{
    struct marker_operand *operand = parser.operand;
    size_t prefix = prefix_length(parser.next);
    if (prefix) {
        operand->is_signed = *parser.next == '-';
        operand->is_float = parser.next[prefix - 2] == 'f';
        unsigned long size = strtoul(parser.next + operand->is_signed, NULL, 10);
        if (size == 0 || size > LARGEST_ARGUMENT)
            operand_parser_fail(&parser, STATUS_UNSUPPORTED_TYPE);
        else
            operand->size = (unsigned)size;
        parser.next += prefix;
    }
    operand->fetch = parse_place(&parser);
    /* Of a value in two registers, the note names one. */
    if (*parser.next || (!operand->in_memory && operand->size > sizeof(uint64_t)))
        operand_parser_fail(&parser, STATUS_UNSUPPORTED_LOCATION);
    if (operand->fetch->op == FETCH_CONSTANT && !operand->in_memory && operand->size)
        operand->fetch =
            fetch_extend(parser.arena, operand->fetch, 8 * operand->size, operand->is_signed);
    if (parser.status != STATUS_OK) {
        operand->fetch = fetch_unavailable(parser.arena, parser.status);
        operand->in_memory = false;
    }
}

struct marker_operands marker_operands_parse(struct arena *arena, const struct arch *arch,
                                             struct marker_symbols symbols, const char *text)
{
    struct marker_operands operands = {0};
    /* Early versions of <sys/sdt.h> wrote this for none. */
    const char *rest = strcmp(text, ":") == 0 ? "" : text;
    while (*(rest += strspn(rest, " ")) && operands.count < MOST_OPERANDS) {
        size_t length = operand_length(rest);
        operands.items = arena_grow(arena, operands.items, operands.count, sizeof *operands.items);
        struct marker_operand *operand = &operands.items[operands.count++];
        *operand = (struct marker_operand){0};
        parse_operand((struct operand_parser){.arena = arena,
                                              .arch = arch,
                                              .symbols = symbols,
                                              .note = text,
                                              .next = arena_strndup(arena, rest, length),
                                              .operand = operand});
        rest += length;
    }
    return operands;
}
