/* What a function was given on entry, later on. Either its machine code shows that a copy is still
 * at hand, or the caller says what it passed. Anything else is optimized out. */
#pragma once

#include "resolve/frame.h"

/* Only the low `size` bytes of the result are sure to be right. */
const struct fetch *entry_value_of_register(const struct frame *frame, uint64_t number,
                                            uint64_t size);

/* A parameter that a clone no longer takes. */
const struct fetch *entry_value_of_parameter(const struct frame *frame, Dwarf_Die *parameter);

/* The `size` bytes that were at `offset` from where a register pointed. NULL unless the function
 * has loaded them and still has them. */
const struct fetch *entry_value_of_memory(const struct frame *frame, uint64_t number,
                                          int64_t offset, uint64_t size);

/* Whether the function has written nothing but its own frame, and called nothing. */
bool entry_memory_is_unchanged(const struct frame *frame);
