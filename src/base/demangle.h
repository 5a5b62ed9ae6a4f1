/* The names that C++ and Rust symbols stand for. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* A few bytes of back-references can stand for gigabytes. */
enum {
    DEMANGLE_LONGEST_NAME = 16384
};

static inline bool is_mangled(const char *symbol)
{
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* Where a compiler's suffix starts, as in f.isra.0 and f.cold; NULL without one. Rust's older
 * symbols have dots of their own. */
const char *symbol_suffix(const char *symbol);

/* Without a result's type, a hash or a suffix. NULL unless it is a sound mangled name. To spare
 * the stack, libiberty also refuses a C++ symbol of over 1,024 bytes. */
const char *demangle(struct arena *arena, const char *symbol, bool with_parameters);
/* The same for people: with the suffix, and `symbol` itself in place of NULL. */
NEVER_NULL const char *demangle_for_display(struct arena *arena, const char *symbol,
                                            bool with_parameters);

/* Writes std::string and std::string_view for what they stand for, and drops ABI tags. */
NEVER_NULL const char *demangle_shorten(struct arena *arena, const char *name);

/* With its parameters. For a thunk, it is the function that the thunk leads to. */
const char *demangle_function(struct arena *arena, const char *symbol);

/* The variants of a constructor or destructor. Each may call those after it. */
enum structor {
    STRUCTOR_DELETING, /* it also frees the object */
    STRUCTOR_COMPLETE, /* it also sees to virtual bases */
    STRUCTOR_BASE,
    STRUCTOR_OTHER, /* gcc's that the others share, or any other function */
};

enum structor demangle_structor(const char *symbol);
