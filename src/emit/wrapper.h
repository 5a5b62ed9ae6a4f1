/* Puts what the way of attaching requires around a point's program, which then runs as a function
 * that is called from there. */
#pragma once

#include "emit/context.h"

/* As emit_program. */
void emit_wrapped_program(struct assembler *assembler, const struct site *const *sites,
                          size_t count, const struct program_context *context);
