/* Where the symbol tables put a global, for what DWARF only declares and for @SYMBOL. */
#pragma once

#include "resolve/frame.h"

/* NULL unless a single variable has the name. */
const struct fetch *global_variable_address(const struct frame *frame, const char *name);

/* The run-time address of a variable's or function's symbol. It needs no DWARF. */
MUST_CHECK struct error *global_symbol_address(const struct frame *frame, const char *name,
                                               struct span span, const struct fetch **address);
