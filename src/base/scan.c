#include "base/scan.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    STRIDE = 64,
    READ_AHEAD = 2048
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

    size_t group = set->count / PATTERNS_IN_A_GROUP;
    uint8_t bit = (uint8_t)(1U << set->count++ % 8);
    for (size_t i = 0; i < PATTERN_VECTOR_BYTES && group < PATTERN_GROUPS; i++) {
        for (unsigned half = 0; half < 16; half++) {
            if (i >= size || bytes[i] % 16 == half)
                set->allowed[group][i][0][half] |= bit;
            if (i >= size || bytes[i] / 16 == half)
                set->allowed[group][i][1][half] |= bit;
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

static size_t find_by_pairs(const struct pattern_set *set, struct bytes block, size_t at)
{
#pragma GCC unroll 8
    for (; at + 1 < block.size; at++) {
        if (starts_at(set, block, at))
            return at;
    }
    return block.size;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

struct group {
    __m256i allowed[PATTERN_VECTOR_BYTES][2];
};

AVX2 static inline struct group load_group(const struct pattern_set *set, size_t index)
{
    struct group group;
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * (size_t)PATTERN_VECTOR_BYTES; i++)
        group.allowed[i / 2][i % 2] = _mm256_broadcastsi128_si256(
            _mm_loadu_si128((const void *)set->allowed[index][i / 2][i % 2]));
    return group;
}

/* A bit for each of 32 positions at which a pattern may start. */
AVX2 static inline uint64_t half_of_candidates(const struct group *group, const uint8_t *bytes)
{
    const __m256i low = _mm256_set1_epi8(15);
    __m256i bits = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
    for (size_t i = 0; i < PATTERN_VECTOR_BYTES; i++) {
        __m256i next = _mm256_loadu_si256((const void *)(bytes + i));
        bits &= _mm256_shuffle_epi8(group->allowed[i][0], next & low) &
                _mm256_shuffle_epi8(group->allowed[i][1], _mm256_srli_epi16(next, 4) & low);
    }
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bits, _mm256_setzero_si256()));
}

AVX2 static inline uint64_t candidates(struct group group, const uint8_t *bytes)
{
    return half_of_candidates(&group, bytes) | half_of_candidates(&group, bytes + STRIDE / 2)
                                                   << STRIDE / 2;
}

AVX2 static size_t find_by_vectors(const struct pattern_set *set, struct bytes block, size_t at)
{
    const struct group first = load_group(set, 0);
    const size_t groups = (set->count + PATTERNS_IN_A_GROUP - 1) / PATTERNS_IN_A_GROUP;
    for (; at + STRIDE + PATTERN_VECTOR_BYTES <= block.size; at += STRIDE) {
        /* The processor's own prefetching stops at the end of each page. */
        __builtin_prefetch((const void *)((uintptr_t)block.data + at + READ_AHEAD));
        uint64_t places = candidates(first, block.data + at);
        for (size_t i = 1; i < groups; i++)
            places |= candidates(load_group(set, i), block.data + at);
        for (; __builtin_expect(places != 0, false); places &= places - 1) {
            size_t place = at + (unsigned)__builtin_ctzll(places);
            if (starts_at(set, block, place))
                return place;
        }
    }
    return find_by_pairs(set, block, at);
}
#endif

size_t pattern_set_find(const struct pattern_set *set, struct bytes block, size_t from)
{
#ifdef __x86_64__
    if (set->count <= (size_t)PATTERN_GROUPS * PATTERNS_IN_A_GROUP &&
        __builtin_cpu_supports("avx2"))
        return find_by_vectors(set, block, from);
#endif
    return find_by_pairs(set, block, from);
}

bool pattern_set_occurs_in(const struct pattern_set *set, struct bytes block)
{
    return pattern_set_find(set, block, 0) < block.size;
}

/* The compiler maps these to SSE2, NEON or VSX. */
typedef uint8_t lanes __attribute__((vector_size(16)));
typedef uint64_t halves __attribute__((vector_size(16)));

static inline halves matching(const uint8_t *bytes, uint8_t wanted)
{
    lanes vector;
    memcpy(&vector, bytes, sizeof vector);
    return (halves)(vector == wanted);
}

/* glibc's memmem is several times slower on short needles. */
size_t bytes_find(struct bytes block, size_t from, struct bytes wanted)
{
    if (wanted.size > block.size)
        return block.size;
    const size_t last = wanted.size - 1;
    const size_t end = block.size - last;
    for (size_t at = from; at < end;) {
        for (; at + sizeof(lanes) <= end; at += sizeof(lanes)) {
            halves hits = matching(block.data + at, wanted.data[0]) &
                          matching(block.data + at + last / 2, wanted.data[last / 2]) &
                          matching(block.data + at + last, wanted.data[last]);
            if (hits[0] | hits[1])
                break;
        }
        for (size_t stop = SMALLER(at + sizeof(lanes), end); at < stop; at++) {
            if (block.data[at] == wanted.data[0] &&
                memcmp(block.data + at, wanted.data, wanted.size) == 0)
                return at;
        }
    }
    return block.size;
}
