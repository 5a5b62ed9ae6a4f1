/* The names in a tracepoint's probe that are not fields: types in casts, and enumerators. Only
 * they make it worth opening the kernel's DWARF or BTF. */
#pragma once

#include "resolve/tracepoint_scope.h"
#include "spec/spec.h"

struct kernel_names {
    struct image *image; /* NULL if the probe can do without */
    struct variable *enumerators;
    size_t enumerator_count;
};

MUST_CHECK struct error *kernel_names_find(const struct probe_spec *spec,
                                           const struct tracepoint_search *search,
                                           const struct kernel_opener *kernel,
                                           struct kernel_names *names);
