/* Turns a variable's DWARF location into a place, by running the expression on fetches instead
 * of numbers. Whatever it cannot follow becomes an unavailable place, never a guess. */
#pragma once

#include "image/image.h"
#include "resolve/location_list.h"
#include "resolve/place.h"

/* The state of the code at a site. */
struct frame {
    struct arena *arena;
    struct image *image;
    Dwarf_Die function; /* the one that owns the stack frame, around any inlined copies */
    struct code_point point;
    bool at_entry; /* no instruction of `function` has run yet */
    enum address_space space;
};

struct location {
    struct place place;
    /* One location for the whole function, which a compiler means only once it has put the
     * variable there. */
    bool is_fixed;
    bool uses_stack;
};

struct location location_of(const struct frame *frame, Dwarf_Die *variable);

/* A register's contents, or why a BPF program cannot have them. */
const struct fetch *frame_register(const struct frame *frame, uint64_t number);
/* DWARF's canonical frame address: the stack pointer in the caller, before the call. */
const struct fetch *frame_address(const struct frame *frame);
