/* A string, slice or vector as an operand: its length, and the array that it stands for. */
#pragma once

#include "resolve/operand.h"

/* False for a type that cannot be completed. */
bool operand_is_sequence(struct operand operand);

/* The number of its elements, as a size_t. */
struct operand sequence_length(struct arena *arena, struct operand sequence);

/* An array whose size only a hit can tell. Any other operand is left as it is. */
MUST_CHECK struct error *sequence_to_array(const struct evaluation *evaluation,
                                           struct operand *operand);
