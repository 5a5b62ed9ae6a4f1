/* What a symbol in a marker's operand meant to the assembler: a static of the marker's own source
 * file if it has one of that name, and otherwise the global. */
#pragma once

#include "image/image.h"
#include "resolve/instance.h"
#include "resolve/marker_operands.h"

struct marker_symbol_context {
    const struct image *image;
    const struct instance *instance;
};

/* Keeps `context`. */
struct marker_symbols marker_symbols_at(const struct marker_symbol_context *context);
