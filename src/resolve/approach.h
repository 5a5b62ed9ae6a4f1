/* Moves a site from an entry back to the instruction that leads to it. See struct approach. */
#pragma once

#include "plan/plan.h"
#include "resolve/instance.h"

/* Guards the site if the instruction is a conditional jump, and marks the values that depend on
 * what the instruction has yet to write. */
void approach_apply(const struct approach *approach, struct arena *arena, struct site *site);
