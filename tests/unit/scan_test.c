#include "base/scan.h"

#include <stdlib.h>

#include "base/memory.h"
#include "tests/unit/check.h"
#include "tests/unit/random.h"

enum {
    VECTOR_SIZE = 16,
    LONGEST_BLOCK = 200,
    LONGEST_PATTERN = 8,
};

/* The block ends where its allocation does, so that ASan sees a read past it. */
static bool occurs(const struct pattern_set *set, const uint8_t *bytes, size_t size,
                   size_t misalignment)
{
    uint8_t *copy = memory_zeroed(misalignment + size);
    memcpy(copy + misalignment, bytes, size);
    bool found = pattern_set_occurs_in(set, (struct bytes){copy + misalignment, size});
    free(copy);
    return found;
}

static bool occurs_naively(const struct bytes *patterns, size_t count, const uint8_t *bytes,
                           size_t size)
{
    for (size_t i = 0; i < count; i++) {
        if (memmem(bytes, size, patterns[i].data, patterns[i].size))
            return true;
    }
    return false;
}

static void check_every_position(const struct pattern_set *set, const char *pattern, size_t size)
{
    for (size_t at = 0; at + size <= LONGEST_BLOCK; at++) {
        uint8_t block[LONGEST_BLOCK] = {0};
        memcpy(block + at, pattern, size);
        for (size_t shift = 0; shift < VECTOR_SIZE; shift++) {
            CHECK(occurs(set, block, sizeof block, shift), "missed at %zu", at);
            CHECK(occurs(set, block, at + size, shift), "missed at the end, at %zu", at);
            CHECK(!occurs(set, block, at + size - 1, shift), "found though cut, at %zu", at);
        }
    }
}

static void a_pattern_is_found_at_every_position(void **state)
{
    static const char pattern[] = "\xfe\x81xyz";
    /* Few patterns are compared as vectors, and many through a table. */
    static const int decoy_counts[] = {0, 23, 24, 239, 240};
    for (size_t i = 0; i < ARRAY_LENGTH(decoy_counts); i++) {
        for (size_t size = 2; size < sizeof pattern; size++) {
            struct pattern_set set = {0};
            for (int decoy = 0; decoy < decoy_counts[i]; decoy++)
                pattern_set_add(&set, *state, (uint8_t[]){0xfe, 0x81, 1, 1 + decoy}, 4);
            pattern_set_add(&set, *state, pattern, size);
            check_every_position(&set, pattern, size);
        }
    }
}

/* So few letters make near misses common. */
static void fill(uint8_t *bytes, size_t size, uint64_t *seed)
{
    static const uint8_t letters[] = {0, 1, 'a', 0x7f, 0x80, 0xff};
    for (size_t i = 0; i < size; i++)
        bytes[i] = letters[random_below(seed, sizeof letters)];
}

static void random_blocks_agree_with_memmem(void **state)
{
    const size_t rounds = 8000;
    uint64_t seed = 1;
    size_t hits = 0;
    for (size_t round = 0; round < rounds; round++) {
        struct pattern_set set = {0};
        uint8_t storage[25][LONGEST_PATTERN];
        struct bytes patterns[ARRAY_LENGTH(storage)];
        size_t count = round % ARRAY_LENGTH(patterns);
        size_t shortest = 2 + random_below(&seed, 4);
        for (size_t i = 0; i < count; i++) {
            patterns[i] = (struct bytes){storage[i], shortest + random_below(&seed, 4)};
            fill(storage[i], patterns[i].size, &seed);
            pattern_set_add(&set, *state, storage[i], patterns[i].size);
        }
        uint8_t block[LONGEST_BLOCK];
        size_t size = random_below(&seed, sizeof block + 1);
        fill(block, size, &seed);
        bool expected = occurs_naively(patterns, count, block, size);
        CHECK(occurs(&set, block, size, round % VECTOR_SIZE) == expected, "round %zu", round);
        hits += expected;
        if (count) {
            size_t from = random_below(&seed, size + 1);
            const uint8_t *first = memmem(block + from, size - from, storage[0], patterns[0].size);
            CHECK_NUMBER("bytes_find", bytes_find((struct bytes){block, size}, from, patterns[0]),
                         first ? (size_t)(first - block) : size);
        }
    }
    /* Both answers have to be common for the comparison to mean anything. */
    assert_in_range(hits, rounds / 5, rounds * 4 / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_pattern_is_found_at_every_position),
        ARENA_TEST(random_blocks_agree_with_memmem),
    };
    return cmocka_run_group_tests_name("scan", tests, NULL, NULL);
}
