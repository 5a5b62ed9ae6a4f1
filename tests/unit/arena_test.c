#include "base/arena.h"

#include <stdalign.h>

#include "tests/unit/check.h"

static bool is_filled_with(const uint8_t *bytes, size_t size, uint8_t filler)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != filler)
            return false;
    }
    return true;
}

static void allocations_are_zeroed_aligned_and_apart(void **state)
{
    static const size_t sizes[] = {1, 0, 15, 16, 17, 40000, 40000, 65535, 65536, 65537, 1 << 20, 3};
    uint8_t *blocks[ARRAY_LENGTH(sizes)];
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        blocks[i] = arena_alloc(*state, sizes[i]);
        CHECK((uintptr_t)blocks[i] % alignof(max_align_t) == 0, "block %zu is not aligned", i);
        CHECK(is_filled_with(blocks[i], sizes[i], 0), "block %zu is not zeroed", i);
        memset(blocks[i], (int)i + 1, sizes[i]);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++)
        CHECK(is_filled_with(blocks[i], sizes[i], i + 1), "block %zu was overwritten", i);
}

/* ASan cannot see an overrun inside a block, but the other array would be damaged by it. */
static void arrays_that_grow_side_by_side_keep_their_items(void **state)
{
    const size_t count = 20000;
    uint64_t *wide = NULL;
    uint16_t *narrow = NULL;
    size_t moves = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *before = wide;
        wide = arena_grow(*state, wide, i, sizeof *wide);
        wide[i] = ~i;
        moves += wide != before;
        narrow = arena_grow(*state, narrow, i, sizeof *narrow);
        narrow[i] = i;
    }
    for (size_t i = 0; i < count; i++)
        CHECK(wide[i] == ~i && narrow[i] == i, "item %zu changed", i);
    CHECK(moves < 32, "%zu moves is not geometric growth", moves);
}

static void texts_are_copied_and_terminated(void **state)
{
    char source[] = "0123456789abcdefXYZ";
    /* Sixteen bytes leave no padding that could pass for the NUL. */
    const char *part = arena_strndup(*state, source, 16);
    const char *whole = arena_strdup(*state, source);
    source[0] = '!';
    assert_string_equal(part, "0123456789abcdef");
    assert_string_equal(whole, "0123456789abcdefXYZ");
    assert_string_equal(arena_printf(*state, "%s_%d", "open", 2), "open_2");
    assert_string_equal(arena_printf(*state, "%s", ""), "");
    assert_int_equal(strlen(arena_printf(*state, "%100000d", 1)), 100000);
}

static void an_arena_can_be_used_again_after_deinit(void **state)
{
    memset(arena_alloc(*state, 64), 0xff, 64);
    arena_deinit(*state);
    assert_true(is_filled_with(arena_alloc(*state, 64), 64, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(allocations_are_zeroed_aligned_and_apart),
        ARENA_TEST(arrays_that_grow_side_by_side_keep_their_items),
        ARENA_TEST(texts_are_copied_and_terminated),
        ARENA_TEST(an_arena_can_be_used_again_after_deinit),
    };
    return cmocka_run_group_tests_name("arena", tests, NULL, NULL);
}
