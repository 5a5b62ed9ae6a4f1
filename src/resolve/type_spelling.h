/* Compares lists of types, which people, demanglers and compilers each spell in their own way. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Spaces and the place of `const` do not count. `wanted` may leave out namespaces, a template's
 * last arguments and the qualifiers of a method. */
bool type_spelling_matches(struct arena *arena, const char *wanted, const char *types);
