/* Where the symbol tables put a variable, for when DWARF does not say. */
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
