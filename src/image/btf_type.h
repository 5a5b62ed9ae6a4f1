/* Reads BTF into the type model, and finds what BTF has by name. A module's BTF is searched before
 * the kernel's that it continues. Everything is allocated in the image's arena. */
#pragma once

#include "image/btf_functions.h"
#include "image/type.h"

struct prototype btf_prototype_of(struct image *image, const struct btf_function *function);

/* `keyword` is as for named_type_find. `*type` is NULL if there is none, which is no error. */
MUST_CHECK struct error *btf_type_named(struct image *image, const char *keyword, const char *name,
                                        struct type **type);
/* Likewise, for the enum that has an enumerator of this name. */
MUST_CHECK struct error *btf_enumerator_named(struct image *image, const char *name,
                                              struct type **type, uint64_t *number);
