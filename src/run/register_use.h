/* Finds which registers a point's program reads, and how much of each. Only a kprobe has them all:
 * fentry has the arguments, and of a narrow one only the bits that its type covers. */
#pragma once

#include "run/points.h"

enum {
    REGISTER_USE_COUNT = UINT8_MAX + 1
};

struct register_use {
    uint8_t bits[REGISTER_USE_COUNT]; /* how many of the low ones matter, by DWARF number */
};

struct register_uses {
    struct register_use at_entry;
    struct register_use at_return;
};

struct register_uses register_uses_of(const struct point *point);

/* Whether nothing is used beyond what is `available`. */
bool register_use_is_within(const struct register_use *use, const struct register_use *available);
