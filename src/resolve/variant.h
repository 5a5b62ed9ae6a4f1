/* A Rust enum with data as an operand: which of its variants it holds, and their contents. */
#pragma once

#include "resolve/operand.h"

/* The index of that variant among the type's members. */
const struct fetch *variant_index(struct arena *arena, struct operand whole);

/* Unavailable at a hit where the enum holds another. For Some(x) and its like, it is x. */
MUST_CHECK struct error *variant_contents(struct arena *arena, struct operand whole, size_t index,
                                          struct operand *contents);
