#include "base/buffer.h"

#include "tests/unit/check.h"

static void check_spellings(struct arena *arena, uint64_t number)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    buffer_add_unsigned(&out, number);
    buffer_add_char(&out, ' ');
    buffer_add_signed(&out, (int64_t)number);
    buffer_add_char(&out, ' ');
    buffer_add_hex(&out, number);
    assert_string_equal(buffer_text(&out), arena_printf(arena, "%" PRIu64 " %" PRId64 " 0x%" PRIx64,
                                                        number, (int64_t)number, number));
}

static void numbers_are_spelled_as_printf_spells_them(void **state)
{
    uint64_t power_of_ten = 1;
    for (unsigned bit = 0; bit < 64; bit++, power_of_ten *= 10) {
        uint64_t power_of_two = UINT64_C(1) << bit;
        check_spellings(*state, power_of_two);
        check_spellings(*state, power_of_two - 1);
        check_spellings(*state, -power_of_two);
        check_spellings(*state, power_of_ten);
        check_spellings(*state, power_of_ten - 1);
    }
}

static void an_empty_buffer_is_an_empty_text(void **state)
{
    (void)state;
    CLEANUP(buffer_deinit) struct buffer out = {0};
    buffer_add(&out, "", 0);
    assert_string_equal(buffer_text(&out), "");
    assert_int_equal(out.length, 0);
}

/* Some length in this range ends each kind of append exactly at the capacity. */
static void appends_survive_growth_at_every_length(void **state)
{
    for (int length = 0; length < 300; length++) {
        CLEANUP(buffer_deinit) struct buffer out = {0};
        buffer_add_char(&out, '<');
        buffer_repeat(&out, ' ', length);
        assert_int_equal(strlen(buffer_text(&out)), 1 + length);
        buffer_printf(&out, "%d", 42);
        buffer_add_text(&out, ">");
        assert_string_equal(buffer_text(&out), arena_printf(*state, "<%*s42>", length, ""));
        assert_int_equal(out.length, length + 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(numbers_are_spelled_as_printf_spells_them),
        cmocka_unit_test(an_empty_buffer_is_an_empty_text),
        ARENA_TEST(appends_survive_growth_at_every_length),
    };
    return cmocka_run_group_tests_name("buffer", tests, NULL, NULL);
}
