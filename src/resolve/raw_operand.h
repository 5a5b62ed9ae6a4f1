/* tracefs's operands: registers, arguments by number, the stack, symbols and memory. They need no
 * DWARF, and have no type. */
#pragma once

#include "resolve/operand.h"

/* Any but EXPR_MEMORY. */
MUST_CHECK struct error *raw_operand(const struct evaluation *evaluation, const struct expr *expr,
                                     struct operand *operand);
/* `operand` comes as that of `expr->operand`. */
MUST_CHECK struct error *raw_memory(const struct evaluation *evaluation, const struct expr *expr,
                                    struct operand *operand);
