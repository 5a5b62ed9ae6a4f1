/* Checks DWARF's idea of where an inlined copy is entered against the code's control flow, so
 * that a call gives one hit. clang names no entry at all, and gcc sometimes loses its mark. */
#pragma once

#include "image/image.h"
#include "resolve/instance.h"

/* An inlined instance may be moved, become several, or go. */
void inlined_entries_refine(struct instances *instances, struct arena *arena,
                            const struct image *image);
