/* Moves a site from an entry to an instruction next to it. See struct approach. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"
#include "resolve/instance.h"

/* For a function whose first instruction is unsafe to probe, but changes nothing that a probe can
 * read: the first safe one that each call comes to once. Otherwise no approach. */
struct approach approach_past_entry(const struct image *image, uint64_t entry);

/* Guards the site if the instruction is a conditional jump, and marks the values that depend on
 * what the instruction has yet to write. */
void approach_apply(const struct approach *approach, struct arena *arena, struct site *site);
