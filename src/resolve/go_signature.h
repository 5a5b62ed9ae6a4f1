/* Where Go's calling convention puts a function's parameters and results. Its DWARF has no places
 * for results, and in older releases leaves out parameters without a name. */
#pragma once

#include "resolve/go_layout.h"
#include "resolve/scope.h"

struct go_signature {
    struct variable *parameters; /* at the entry */
    size_t parameter_count;
    struct variable *results; /* once it has returned; their names are DWARF's */
    size_t result_count;
};

bool go_is_result(Dwarf_Die *parameter);
/* Whether the function at `start` has all its arguments and results on the stack. */
bool go_is_abi0(const struct image *image, uint64_t start);

/* For a frame at the entry of a function that is written in Go. */
struct go_signature go_signature_of(const struct frame *frame);
