/* What the symbol tables and relocations say about a variable: where it is, and through which
 * slot the code reaches it when another file may supply it. */
#pragma once

#include "image/image.h"

struct data_symbol {
    uint64_t address; /* if is_tls, the offset in the file's thread-local block */
    uint64_t size;
    bool is_tls;
    bool is_global;
};

/* Prefers a global to a static. `*matches` counts the distinct addresses that have the name. */
bool image_data_symbol(const struct image *image, const char *name, struct data_symbol *out,
                       size_t *matches);

/* The address of the GOT slot that the dynamic loader fills with the variable's address. */
bool image_got_slot(const struct image *image, const char *name, uint64_t *slot);
