/* A hash table from runs of bytes to pointers, in an arena. A zeroed struct is an empty table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

struct table {
    struct table_slot *slots;
    size_t capacity;
    size_t count;
};

/* Where the value for `key` is kept, until the next call. A new key is copied, and holds NULL. */
NEVER_NULL void **table_at(struct table *table, struct arena *arena, const void *key, size_t size);

/* NULL if there is no such key. */
void *table_get(const struct table *table, const void *key, size_t size);

/* For a table that is a set. Returns whether `key` is new. */
bool table_add(struct table *table, struct arena *arena, const void *key, size_t size);
bool table_has(const struct table *table, const void *key, size_t size);
