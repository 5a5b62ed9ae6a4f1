/* One operand of a USDT note, as each architecture's assembler writes it. */
#pragma once

#include "resolve/marker_operands.h"

struct operand_parser {
    struct arena *arena;
    const struct arch *arch;
    struct marker_symbols symbols;
    const char *note; /* all of its operands */
    const char *next;
    struct marker_operand *operand; /* has its size */
    enum value_status status;       /* the first failure; whatever is made after it is junk */
    unsigned symbol_count;
};

/* Each returns the operand's fetch, and sets its `in_memory`. */
const struct fetch *marker_syntax_x86_64(struct operand_parser *parser);
const struct fetch *marker_syntax_arm64(struct operand_parser *parser);
const struct fetch *marker_syntax_ppc64le(struct operand_parser *parser);

/* What they share. Each of these skips the spaces before what it takes. */
const struct fetch *operand_parser_fail(struct operand_parser *parser, enum value_status status);
bool operand_parser_take(struct operand_parser *parser, const char *text);
void operand_parser_expect(struct operand_parser *parser, const char *text);
/* NULL if no symbol or register is next. */
const char *operand_parser_word(struct operand_parser *parser);
uint64_t operand_parser_number(struct operand_parser *parser);
/* A number or a symbol. */
const struct fetch *operand_parser_term(struct operand_parser *parser);
/* Terms with + and - between them. */
const struct fetch *operand_parser_sum(struct operand_parser *parser,
                                       const struct fetch *(*term)(struct operand_parser *));
/* By a name in the architecture's table; NULL for any other. `*size` is in bytes. */
const struct fetch *operand_parser_register(struct operand_parser *parser, const char *name,
                                            unsigned *size);
/* Keeps a constant on the right, where an offset is looked for. */
const struct fetch *operand_parser_add(struct operand_parser *parser, const struct fetch *left,
                                       const struct fetch *right);
/* Returns `contents`. The register's `size` counts only if the note gives none. */
const struct fetch *operand_parser_in_register(struct operand_parser *parser,
                                               const struct fetch *contents, unsigned size);
