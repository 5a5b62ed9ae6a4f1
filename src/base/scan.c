#include "base/scan.h"

#include <string.h>

/* The compiler maps these to SSE2, NEON or VSX. */
typedef uint8_t lanes __attribute__((vector_size(16)));
typedef uint64_t halves __attribute__((vector_size(16)));

enum {
    STRIDE = 4 * sizeof(lanes),
    /* Past this many patterns, a table look-up for each byte beats comparing vectors. */
    MOST_VECTOR_PATTERNS = 12,
};

struct vector_pattern {
    lanes first;
    lanes second;
    lanes third;
    lanes no_third; /* all ones for a pattern of two bytes */
};

static unsigned pair_at(const uint8_t *bytes)
{
    return bytes[0] | (unsigned)bytes[1] << 8;
}

void pattern_set_add(struct pattern_set *set, struct arena *arena, const void *pattern, size_t size)
{
    set->patterns = arena_grow(arena, set->patterns, set->count, sizeof *set->patterns);
    set->patterns[set->count++] = (struct bytes){arena_copy(arena, pattern, size), size};
    unsigned pair = pair_at(pattern);
    set->first_pairs[pair / 8] |= (uint8_t)(1U << pair % 8);
}

static bool starts_between(const struct pattern_set *set, struct bytes block, size_t from,
                           size_t to)
{
    for (size_t at = from; at < to && at + 1 < block.size; at++) {
        unsigned pair = pair_at(block.data + at);
        if (!(set->first_pairs[pair / 8] >> pair % 8 & 1))
            continue;
        for (size_t i = 0; i < set->count; i++) {
            struct bytes pattern = set->patterns[i];
            if (pattern.size <= block.size - at && pair_at(pattern.data) == pair &&
                memcmp(block.data + at, pattern.data, pattern.size) == 0)
                return true;
        }
    }
    return false;
}

static inline lanes load(const uint8_t *bytes)
{
    lanes vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* Compares the first three bytes of each pattern at STRIDE positions. */
static inline bool may_start_in_stride(const struct vector_pattern *patterns, size_t count,
                                       const uint8_t *bytes)
{
    lanes hits = {0};
    for (size_t at = 0; at < STRIDE; at += sizeof(lanes)) {
        lanes first = load(bytes + at);
        lanes second = load(bytes + at + 1);
        lanes third = load(bytes + at + 2);
        for (size_t i = 0; i < count; i++)
            hits |= (lanes)(first == patterns[i].first) & (lanes)(second == patterns[i].second) &
                    ((lanes)(third == patterns[i].third) | patterns[i].no_third);
    }
    return ((halves)hits)[0] | ((halves)hits)[1];
}

bool pattern_set_occurs_in(const struct pattern_set *set, struct bytes block)
{
    if (set->count > MOST_VECTOR_PATTERNS)
        return starts_between(set, block, 0, block.size);

    struct vector_pattern vectors[MOST_VECTOR_PATTERNS];
    for (size_t i = 0; i < set->count; i++) {
        struct bytes pattern = set->patterns[i];
        bool has_third = pattern.size > 2;
        memset(&vectors[i].first, pattern.data[0], sizeof(lanes));
        memset(&vectors[i].second, pattern.data[1], sizeof(lanes));
        memset(&vectors[i].third, has_third ? pattern.data[2] : 0, sizeof(lanes));
        memset(&vectors[i].no_third, has_third ? 0 : 0xff, sizeof(lanes));
    }
    size_t at = 0;
    for (; at + STRIDE + 2 <= block.size; at += STRIDE) {
        if (may_start_in_stride(vectors, set->count, block.data + at) &&
            starts_between(set, block, at, at + STRIDE))
            return true;
    }
    return starts_between(set, block, at, block.size);
}
