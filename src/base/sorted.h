/* Binary search in an array of structs that is sorted by a 64-bit member, such as an address. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* How many of the `count` items have a `member` of at most `key`. */
#define COUNT_UP_TO(items, count, member, key)                                                     \
    count_up_to(items, count, sizeof *(items), offsetof(__typeof__(*(items)), member), key)

static inline size_t count_up_to(const void *items, size_t count, size_t size, size_t offset,
                                 uint64_t key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t found;
        memcpy(&found, (const char *)items + middle * size + offset, sizeof found);
        if (found <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
