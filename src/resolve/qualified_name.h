/* The names of C++ and Rust, taken apart, and whether the one that a user wrote means another.
 * Whatever the user leaves out matches anything: outer scopes, template arguments, a signature. */
#pragma once

#include "base/arena.h"
#include "spec/pattern.h"

struct name_part {
    const char *word;
    const char *arguments; /* of a template, in their brackets; NULL without any */
    const char *signature; /* the same, with what follows them */
    bool is_inline;        /* a namespace that is known to be */
};

struct name_path {
    struct name_part *parts;
    size_t count;
};

/* Rust's <Type as Trait>::method has two paths: Type::method and Trait::method. */
struct qualified_name {
    struct name_path path;
    struct name_path trait;
    bool is_absolute; /* it starts with :: */
};

/* `path` has at least one part. */
struct qualified_name qualified_name_parse(struct arena *arena, const char *text);

static inline struct name_part *qualified_name_last(const struct qualified_name *name)
{
    return &name->path.parts[name->path.count - 1];
}

/* Lets those of its parts be left out. */
void qualified_name_mark_inline(struct qualified_name *name, struct strings namespaces);

/* Without template arguments, a signature or a trait. */
NEVER_NULL const char *qualified_name_plain(struct arena *arena, const struct qualified_name *name);
NEVER_NULL const char *qualified_name_with_arguments(struct arena *arena,
                                                     const struct qualified_name *name);

bool qualified_name_matches(struct arena *arena, const struct qualified_name *wanted,
                            const struct qualified_name *name);

/* Whether a glob matches the name, its last word, or with :: in it, any of its tails. */
bool qualified_name_fits_glob(struct arena *arena, const char *glob, const char *name);
