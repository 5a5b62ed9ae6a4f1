#include "run/register_use.h"

#include "arch/x86_64.h"
#include "check.h"

static struct register_uses uses_of(struct arena *arena, struct value value, bool at_return)
{
    struct value *captures[] = {&value};
    struct site *site = arena_alloc(arena, sizeof *site);
    *site = (struct site){.at_return = at_return, .captures = captures, .capture_count = 1};
    const struct site *sites[] = {site};
    return register_uses_of(&(struct point){.sites = sites, .site_count = 1});
}

static unsigned bits_of_di(struct arena *arena, const struct fetch *fetch, unsigned size)
{
    struct value value = {.kind = VALUE_SIGNED, .size = size, .fetch = fetch};
    return uses_of(arena, value, false).at_entry.bits[X86_64_DI];
}

static void high_bits_count_only_where_they_can_change_the_value(void **state)
{
    struct arena *arena = *state;
    const struct fetch *di = fetch_register(arena, X86_64_DI);
    const struct fetch *si = fetch_register(arena, X86_64_SI);
    assert_int_equal(bits_of_di(arena, si, 8), 0);
    assert_int_equal(bits_of_di(arena, di, 8), 64);
    assert_int_equal(bits_of_di(arena, di, 2), 16);
    assert_int_equal(bits_of_di(arena, fetch_extend(arena, di, 32, true), 8), 32);
    assert_int_equal(bits_of_di(arena, fetch_binary(arena, FETCH_ADD, si, di), 4), 32);
    assert_int_equal(bits_of_di(arena, fetch_binary(arena, FETCH_DIVIDE, di, si), 4), 64);
    assert_int_equal(bits_of_di(arena, fetch_with_constant(arena, FETCH_SHIFT_RIGHT, di, 8), 4),
                     64);
    assert_int_equal(bits_of_di(arena, fetch_load(arena, di, 1, SPACE_BY_ADDRESS), 1), 64);
    assert_int_equal(bits_of_di(arena, fetch_select(arena, di, si, fetch_constant(arena, 1)), 1),
                     64);
}

static void a_return_reads_its_parameters_at_the_entry(void **state)
{
    struct arena *arena = *state;
    const struct fetch *earlier = fetch_at_entry(arena, fetch_register(arena, X86_64_DI));
    const struct fetch *sum =
        fetch_binary(arena, FETCH_ADD, earlier, fetch_register(arena, X86_64_AX));
    struct register_uses uses =
        uses_of(arena, (struct value){.kind = VALUE_SIGNED, .size = 4, .fetch = sum}, true);
    assert_int_equal(uses.at_entry.bits[X86_64_DI], 32);
    assert_int_equal(uses.at_entry.bits[X86_64_AX], 0);
    assert_int_equal(uses.at_return.bits[X86_64_DI], 0);
    assert_int_equal(uses.at_return.bits[X86_64_AX], 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(high_bits_count_only_where_they_can_change_the_value),
        ARENA_TEST(a_return_reads_its_parameters_at_the_entry),
    };
    return cmocka_run_group_tests_name("register use", tests, NULL, NULL);
}
