/* The hash table keeps every key apart, however often it has grown. */
#include "base/table.h"

#include "tests/unit/check.h"

static void keys_keep_their_values(void **state)
{
    enum {
        COUNT = 5000
    };
    struct table table = {0};
    char *values = arena_alloc(*state, COUNT);
    assert_false(table_has(&table, "", 0));
    for (uint64_t i = 0; i < COUNT; i++) {
        uint64_t key = i << 32;
        assert_true(table_add(&table, *state, &key, sizeof key));
        *table_at(&table, *state, &key, sizeof key) = values + i;
    }
    for (uint64_t i = 0; i < COUNT; i++) {
        uint64_t key = i << 32;
        assert_false(table_add(&table, *state, &key, sizeof key));
        assert_false(table_has(&table, &key, sizeof key - 1));
        assert_ptr_equal(*table_at(&table, *state, &key, sizeof key), values + i);
    }
    assert_int_equal(table.count, COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(keys_keep_their_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
