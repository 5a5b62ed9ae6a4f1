#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

/* AddressSanitizer sees only whole blocks, unless it is told which parts are in use. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define GAP_BEHIND 16
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define GAP_BEHIND 0
#endif

enum {
    /* Most arenas are small and brief, and a block has to be cleared. */
    FIRST_BLOCK_SIZE = 1024,
    FULL_BLOCK_SIZE = 64 * 1024,
    FIRST_CAPACITY = 4
};

struct arena_block {
    struct arena_block *older;
    size_t used;
    size_t capacity;
    alignas(max_align_t) char bytes[];
};

void arena_deinit(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size_t room = ROUND_UP(size + GAP_BEHIND, alignof(max_align_t));
    struct arena_block *block = arena->newest;
    if (!block || block->capacity - block->used < room) {
        size_t usual =
            block ? SMALLER(4 * block->capacity, (size_t)FULL_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
        size_t capacity = LARGER(room, usual);
        block = memory_zeroed(sizeof *block + capacity);
        ASAN_POISON_MEMORY_REGION(block->bytes, capacity);
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
    }
    char *bytes = block->bytes + block->used;
    block->used += room;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

static void *copy_with_room(struct arena *arena, const void *source, size_t size, size_t room)
{
    void *copy = arena_alloc(arena, room);
    if (size)
        memcpy(copy, source, size);
    return copy;
}

void *arena_copy(struct arena *arena, const void *source, size_t size)
{
    return copy_with_room(arena, source, size, size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    return copy_with_room(arena, text, length, length + 1);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_strndup(arena, text.data, text.length);
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t item_size)
{
    if (!items)
        return arena_alloc(arena, FIRST_CAPACITY * item_size);
    bool full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
    return full ? copy_with_room(arena, items, count * item_size, 2 * count * item_size) : items;
}

void strings_add(struct strings *strings, struct arena *arena, const char *text)
{
    strings->items = arena_grow(arena, strings->items, strings->count, sizeof *strings->items);
    strings->items[strings->count++] = text;
}

bool strings_have(struct strings strings, const char *text)
{
    for (size_t i = 0; i < strings.count; i++) {
        if (strcmp(strings.items[i], text) == 0)
            return true;
    }
    return false;
}
