/* Which children of a struct or an array a record holds. */
#pragma once

#include "plan/plan.h"

struct selection {
    enum value_status status; /* of its selector, if it has one */
    const struct value *children;
    size_t count;
    bool truncated;
    bool is_variant; /* the one child is a Rust enum's variant */
};

struct selection selection_of(const struct value *aggregate, const struct record *record);

/* Such a variant is shown by its name alone. */
static inline bool variant_is_empty(const struct value *variant)
{
    return variant->kind == VALUE_STRUCT && variant->child_count == 0;
}
