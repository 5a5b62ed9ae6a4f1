/* Looks among an image's symbols for a function of one name. */
#pragma once

#include "image/symbols.h"

/* A clone counts, and a fragment does not. */
bool symbols_have_function(const struct symbols *symbols, const char *name);
