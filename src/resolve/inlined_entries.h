/* Checks DWARF's idea of where an inlined copy is entered against the code's control flow, so
 * that a call gives one hit. clang names no entry at all, and gcc sometimes loses its mark. */
#pragma once

#include "resolve/flow.h"
#include "resolve/instance.h"

/* `stated` are the instances of one function in `flow`. On its way to `refined`, an inlined one
 * may be moved, become several, or go. */
void inlined_entries_refine(const struct instances *stated, const struct flow *flow,
                            struct instances *refined, struct arena *arena);
