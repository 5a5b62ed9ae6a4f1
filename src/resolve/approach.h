/* Moves a site from an entry to an instruction next to it. See struct approach. */
#pragma once

#include "image/image.h"
#include "plan/plan.h"
#include "resolve/instance.h"

/* Where the probe goes for the values that are described at `address`. Only a local entry sees
 * every call, and the code before it changes no variable. */
uint64_t approach_site_address(const struct image *image, const struct instance *instance,
                               uint64_t address);

/* For a function whose first instruction cannot be probed, and writes no memory: the first
 * good one that each call comes to once. Otherwise no approach. */
struct approach approach_past_entry(const struct image *image, uint64_t entry);

/* Guards the site if the instruction is a conditional jump, and marks the values that depend on
 * what the instruction writes. */
void approach_apply(const struct approach *approach, struct arena *arena, struct site *site);
