/* Runs a DWARF expression on fetches instead of numbers: its pieces, and its branches, whose two
 * ways are both followed and chosen between at the hit. */
#pragma once

#include "resolve/dwarf_state.h"

struct place dwarf_machine_run(const struct frame *frame, struct dwarf_expression *expression,
                               struct subject subject);

/* For an expression that gives a number rather than a location. */
const struct fetch *dwarf_machine_value(const struct frame *frame,
                                        struct dwarf_expression *expression);
