/* Walks the functions that a unit describes: each definition, and each copy of a function that
 * was inlined into one. */
#pragma once

#include "image/image.h"
#include "resolve/instance.h"

struct copy {
    Dwarf_Die die;
    bool is_inlined;
    bool is_discarded;  /* by the linker; it then counts as a function without code */
    unsigned depth;     /* how many copies and definitions are around it */
    Dwarf_Die outer;    /* the innermost of those; addr is NULL at the top */
    Dwarf_Die function; /* the out-of-line function with the code; addr is NULL without code */
    uint64_t function_entry;
};

/* A function comes before the copies in it. */
void copies_walk(const struct image *image, Dwarf_Die *unit,
                 void (*visit)(void *context, struct copy *copy), void *context);

/* An instance in this copy, at the entry of the function around it. */
struct instance copy_instance(struct copy *copy);

/* False without code. Where gcc gave no entry this is only an inlined copy's lowest address. */
bool copy_entry(struct copy *copy, uint64_t *address, unsigned *view);

/* Whether it is the rest of a call that began elsewhere: a .part, inlined back or not. */
bool copy_is_fragment(const struct image *image, struct copy *copy);

/* The copies whose code holds `address`, outermost first. None without DWARF for it. */
MUST_CHECK struct error *copies_at(struct image *image, struct arena *arena, uint64_t address,
                                   struct copy **copies, size_t *count);
