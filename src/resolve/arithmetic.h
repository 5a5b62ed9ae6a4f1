/* C's operators and conversions on integers and pointers, with its rules for promotion and sign.
 * Each function replaces `operand`, which is that of `expr->operand`, with that of `expr`. */
#pragma once

#include "resolve/operand.h"

MUST_CHECK struct error *arithmetic_unary(const struct evaluation *evaluation,
                                          const struct expr *expr, struct operand *operand);
MUST_CHECK struct error *arithmetic_binary(const struct evaluation *evaluation,
                                           const struct expr *expr, struct operand right,
                                           struct operand *operand);
MUST_CHECK struct error *arithmetic_choose(const struct evaluation *evaluation,
                                           const struct expr *expr, struct operand condition,
                                           struct operand right, struct operand *operand);
