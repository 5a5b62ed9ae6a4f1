/* The functions in an image's own BTF, by name, each with what the image's symbols say about that
 * name. BTF has no addresses, so this is all that ties a prototype to code. */
#pragma once

#include <bpf/btf.h>

#include "image/image.h"

struct btf_function {
    const char *name;
    const struct btf_type *prototype;
    size_t prototype_count;
    size_t symbol_count; /* with its clones */
    size_t clone_count;
    const struct symbol *symbol; /* one of them, or NULL */
};

/* NULL if there is none. The first call reads them all. */
const struct btf_function *btf_function_named(struct image *image, const char *name);

/* Whether BTF lists it among the functions of another source file than its symbol's. The prototype
 * is then that file's, where the name may be another function's that was always inlined. */
bool btf_function_is_astray(const struct image *image, const struct btf_function *function);
