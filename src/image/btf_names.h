/* Searches BTF by name. It keeps no trace of source files, so a name that several of them define in
 * different ways is refused. A module's own definitions hide the kernel's. */
#pragma once

#include <bpf/btf.h>

#include "image/type.h"

/* NULL for an empty name. */
const char *btf_name(const struct btf *btf, uint32_t offset);

bool btf_enum_is_signed(const struct btf *btf, const struct btf_type *entry);
struct enumerator btf_enumerator(const struct btf *btf, const struct btf_type *entry,
                                 uint32_t index, bool is_signed);

/* `*id` is 0 if there is none. BTF_KIND_ENUM stands for enums of any size. */
MUST_CHECK struct error *btf_definition(const struct btf *btf, unsigned kind, const char *name,
                                        uint32_t *id);
MUST_CHECK struct error *btf_enum_with(const struct btf *btf, const char *enumerator, uint32_t *id,
                                       uint64_t *number);
