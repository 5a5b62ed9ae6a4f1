/* What the files that parse an expression share. A function called `try_` leaves the cursor and
 * its result alone if what comes next is not for it. */
#pragma once

#include "spec/expr.h"

void parser_skip_spaces(struct parser *parser);
/* Steps over `token` and the spaces before it, if it comes next. */
bool parser_take(struct parser *parser, const char *token);
MUST_CHECK struct error *parser_count_operator(struct parser *parser);
/* Copies `node`, with the text from `start` to the cursor as its span. */
const struct expr *parser_finish(struct parser *parser, size_t start, struct expr node);

/* The opening bracket is already taken. */
MUST_CHECK struct error *parse_bracketed(struct parser *parser, const char *closer,
                                         const struct expr **result);
/* An operand with its prefixes and its postfixes, but without :TYPE. */
MUST_CHECK struct error *parse_unary(struct parser *parser, const struct expr **result);

/* Digits in any of C's bases, and nothing after them. */
MUST_CHECK struct error *parse_digits(struct cursor *cursor, uint64_t *number);
MUST_CHECK struct error *try_literal(struct parser *parser, const struct expr **result);

MUST_CHECK struct error *try_tracefs_operand(struct parser *parser, const struct expr **result);
/* A name that starts with $, and what it takes in brackets. */
MUST_CHECK struct error *parse_built_in(struct parser *parser, struct expr *node);
/* Whether `text` starts as +8( and -u0( do. */
bool starts_memory_operand(const char *text);

/* `(TYPE)`, before an operand or after `sizeof`. */
MUST_CHECK struct error *try_type_name(struct parser *parser, bool after_sizeof,
                                       struct type_name *type);

/* Whether the name of a type that may take a length comes next. */
bool cast_starts_as_text(const struct cursor *cursor);
