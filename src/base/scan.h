/* Tells whether any of a set of short byte patterns occurs in a large block, at any alignment.
 * It is what lets a name be found in hundreds of megabytes of DWARF without parsing them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/reader.h"

enum {
    PATTERN_CHAINS = 1024,
    PATTERN_VECTOR_BYTES = 3,
    /* More in a group would let too much through, and more groups be slower than no vectors. */
    PATTERNS_IN_A_GROUP = 24,
    PATTERN_GROUPS = 10,
};

/* A zeroed struct is an empty set. */
struct pattern_set {
    size_t count;
    struct pattern *chains[PATTERN_CHAINS]; /* by their first two bytes */
    bool first_pairs[65536];
    /* The patterns of a group take turns at eight bits. For each of the first bytes and each half
     * of it, these give the bits whose patterns allow a value there. */
    uint8_t allowed[PATTERN_GROUPS][PATTERN_VECTOR_BYTES][2][16];
};

/* Keeps a copy of `pattern`, which has at least two bytes. */
void pattern_set_add(struct pattern_set *set, struct arena *arena, const void *pattern,
                     size_t size);
bool pattern_set_occurs_in(const struct pattern_set *set, struct bytes block);

/* Both give the first position at or after `from`, or the size of `block` if there is none. */
size_t pattern_set_find(const struct pattern_set *set, struct bytes block, size_t from);
/* `wanted` is not empty. */
size_t bytes_find(struct bytes block, size_t from, struct bytes wanted);
