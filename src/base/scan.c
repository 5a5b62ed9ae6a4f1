#include "base/scan.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    STRIDE = 64,
    /* Past this many patterns, the vectors let too much through to be worth it. */
    MOST_VECTOR_PATTERNS = 32,
};

struct pattern {
    struct pattern *next;
    struct bytes bytes;
};

static inline uint16_t pair_at(const uint8_t *bytes)
{
    uint16_t pair;
    memcpy(&pair, bytes, sizeof pair);
    return pair;
}

void pattern_set_add(struct pattern_set *set, struct arena *arena, const void *pattern, size_t size)
{
    const uint8_t *bytes = arena_copy(arena, pattern, size);
    struct pattern **chain = &set->chains[pair_at(bytes) % PATTERN_CHAINS];
    *chain = arena_copy(arena, &(struct pattern){*chain, {bytes, size}}, sizeof(struct pattern));
    set->first_pairs[pair_at(bytes)] = true;

    uint8_t bit = (uint8_t)(1U << set->count++ % 8);
    for (size_t i = 0; i < PATTERN_VECTOR_BYTES; i++) {
        for (unsigned half = 0; half < 16; half++) {
            if (i >= size || bytes[i] % 16 == half)
                set->allowed[i][0][half] |= bit;
            if (i >= size || bytes[i] / 16 == half)
                set->allowed[i][1][half] |= bit;
        }
    }
}

/* There are at least two bytes at `at`. */
static inline bool starts_at(const struct pattern_set *set, struct bytes block, size_t at)
{
    uint16_t pair = pair_at(block.data + at);
    if (__builtin_expect(!set->first_pairs[pair], true))
        return false;
    for (const struct pattern *it = set->chains[pair % PATTERN_CHAINS]; it; it = it->next) {
        if (it->bytes.size <= block.size - at &&
            it->bytes.data[it->bytes.size - 1] == block.data[at + it->bytes.size - 1] &&
            memcmp(block.data + at, it->bytes.data, it->bytes.size) == 0)
            return true;
    }
    return false;
}

static bool starts_from(const struct pattern_set *set, struct bytes block, size_t at)
{
#pragma GCC unroll 8
    for (; at + 1 < block.size; at++) {
        if (starts_at(set, block, at))
            return true;
    }
    return false;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m256i look_up(const uint8_t table[16], __m256i halves)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)),
                               _mm256_and_si256(halves, _mm256_set1_epi8(15)));
}

/* A bit for each of 32 positions at which a pattern may start. */
AVX2 static inline uint32_t candidates(const struct pattern_set *set, const uint8_t *bytes)
{
    __m256i bits = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
    for (size_t i = 0; i < PATTERN_VECTOR_BYTES; i++) {
        __m256i next = _mm256_loadu_si256((const void *)(bytes + i));
        bits = _mm256_and_si256(bits, look_up(set->allowed[i][0], next));
        bits = _mm256_and_si256(bits, look_up(set->allowed[i][1], _mm256_srli_epi16(next, 4)));
    }
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bits, _mm256_setzero_si256()));
}

AVX2 static bool occurs_by_vectors(const struct pattern_set *set, struct bytes block)
{
    enum {
        READ_AHEAD = 2048
    };
    size_t at = 0;
    for (; at + STRIDE + PATTERN_VECTOR_BYTES <= block.size; at += STRIDE) {
        /* The processor's own prefetching stops at the end of each page. */
        __builtin_prefetch(block.data + SMALLER(at + READ_AHEAD, block.size));
        uint64_t places = candidates(set, block.data + at) |
                          (uint64_t)candidates(set, block.data + at + STRIDE / 2) << STRIDE / 2;
        for (; places; places &= places - 1) {
            if (starts_at(set, block, at + (unsigned)__builtin_ctzll(places)))
                return true;
        }
    }
    return starts_from(set, block, at);
}
#endif

bool pattern_set_occurs_in(const struct pattern_set *set, struct bytes block)
{
#ifdef __x86_64__
    if (set->count <= MOST_VECTOR_PATTERNS && __builtin_cpu_supports("avx2"))
        return occurs_by_vectors(set, block);
#endif
    return starts_from(set, block, 0);
}

size_t bytes_find(struct bytes block, size_t from, struct bytes wanted)
{
    const uint8_t *found =
        from < block.size ? memmem(block.data + from, block.size - from, wanted.data, wanted.size)
                          : NULL;
    return found ? (size_t)(found - block.data) : block.size;
}
