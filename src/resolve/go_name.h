/* The names of Go's functions: path/pkg.F, pkg.(*T).M, pkg.F.func1 and pkg.F[go.shape.int_0]. */
#pragma once

#include "spec/pattern.h"

struct go_name {
    struct pattern plain;  /* without type arguments, and with %2e as a dot */
    const char *arguments; /* in their brackets, as the source spells them; empty without any */
};

/* Brackets right behind a word hold type arguments, and not a glob's set of characters. */
struct go_name go_name_wanted(struct arena *arena, struct pattern name);

/* Generic code is compiled once for each shape of its types. What is named after the types
 * themselves only calls that code, and never matches. */
bool go_name_matches(const struct go_name *wanted, const char *function);
