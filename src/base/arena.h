/* Memory that is freed all at once. Probe trees, types and plans live in an arena, so they can
 * point at each other freely. A zeroed struct is an empty arena. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/attributes.h"

struct arena {
    struct arena_block *newest;
};

void arena_deinit(struct arena *arena);

/* Zeroed, and aligned for any type. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
NEVER_NULL void *arena_copy(struct arena *arena, const void *source, size_t size);
NEVER_NULL char *arena_strndup(struct arena *arena, const char *text, size_t length);
NEVER_NULL char *arena_strdup(struct arena *arena, const char *text);
NEVER_NULL PRINTF_LIKE(2) char *arena_printf(struct arena *arena, const char *format, ...);

/* Returns `items` with room for one more, moved if need be. The capacity follows from `count`,
 * so the array must have got all of its memory here. */
NEVER_NULL void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_size);

struct strings {
    const char **items;
    size_t count;
};

bool strings_have(struct strings strings, const char *text);
void strings_add(struct strings *strings, struct arena *arena, const char *text);
