/* Stacks and code addresses as text. */
#pragma once

#include "output/printer.h"

/* On one line, the outermost first: main+0x1c;parse+0x8. */
void stack_add_joined(struct buffer *out, struct stack stack, bool with_offsets);

/* A line for each frame of each stack among `site`'s values, the innermost first. */
void stack_add_lines(struct buffer *out, const struct printer *printer, const struct site *site,
                     const struct record *record);
