/* Tells whether any of a set of short byte patterns occurs in a large block, at any alignment.
 * It is what lets a name be found in hundreds of megabytes of DWARF without parsing them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/reader.h"

/* A zeroed struct is an empty set. */
struct pattern_set {
    struct bytes *patterns;
    size_t count;
    uint8_t first_pairs[65536 / 8]; /* a bit for the first two bytes of each pattern */
};

/* Keeps a copy of `pattern`, which has at least two bytes. */
void pattern_set_add(struct pattern_set *set, struct arena *arena, const void *pattern,
                     size_t size);
bool pattern_set_occurs_in(const struct pattern_set *set, struct bytes block);
