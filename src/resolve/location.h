/* Turns a variable's DWARF location or constant value into a place, at any instruction. Whatever
 * it cannot follow, or that does not hold there, becomes an unavailable place, never a guess. */
#pragma once

#include "resolve/frame.h"
#include "resolve/place.h"

/* Longer chains of entries that refer to each other are taken for a cycle. */
enum {
    LOCATION_DEEPEST_NESTING = 4
};

struct location {
    struct place place; /* worked out when it is first looked at */
    /* One location for the whole function, which a compiler means only once it has put the
     * variable there. */
    bool is_fixed;
    bool uses_stack; /* its contents, and not just an address in it */
};

struct location location_of(const struct frame *frame, Dwarf_Die *variable);

/* For a variable that another's expression refers to: its location, and its value as a number. */
struct location location_nested(const struct frame *frame, Dwarf_Die *variable, unsigned nesting);
const struct fetch *location_number(const struct frame *frame, Dwarf_Die *variable,
                                    unsigned nesting);
