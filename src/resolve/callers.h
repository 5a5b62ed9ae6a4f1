/* The direct calls and tail calls of a function that DWARF describes. They are found in the
 * machine code, which tells a function from its clones and needs no name. */
#pragma once

#include "image/image.h"
#include "image/results.h"

struct call_site {
    Dwarf_Die die;
    Dwarf_Die function; /* the out-of-line one that makes the call */
    uint64_t address;
    uint64_t return_address; /* 0 for a tail call */
};

struct callers {
    struct call_site *sites;
    size_t count;
};

/* Of a function with very many, only some. */
struct callers callers_of(struct image *image, uint64_t entry);

/* Where the bytes read as a direct call or jump to `target`, described or not. */
struct addresses branches_to(struct image *image, struct arena *arena, uint64_t target);
