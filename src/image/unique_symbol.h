/* Names an address by a symbol that no other shares its name with. The kernel looks a probe's
 * symbol up by name alone, and for a repeated one it fails or takes the first. */
#pragma once

#include "image/image.h"

/* A zeroed struct with `image` set is ready. */
struct unique_symbols {
    struct image *image;
    struct symbol_table table;
    uint8_t *name_counts; /* by hash, up to 2; made by the first question */
};

/* NULL if no such symbol holds `address`. */
const char *unique_symbol_at(struct unique_symbols *symbols, uint64_t address, uint64_t *offset);
