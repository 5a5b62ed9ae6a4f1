#include "plan/fetch.h"

#include "tests/unit/check.h"
#include "tests/unit/machine.h"
#include "tests/unit/random.h"

static void constants_fold_as_c_computes(void **state)
{
    static const struct {
        enum fetch_op op;
        int64_t left;
        int64_t right;
        int64_t result;
    } rows[] = {
        {FETCH_ADD, INT64_MAX, 1, INT64_MIN},
        {FETCH_SUBTRACT, 3, 5, 3 - 5},
        {FETCH_MULTIPLY, -7, 6, -7 * 6},
        {FETCH_AND, 12, 10, 12 & 10},
        {FETCH_OR, 12, 10, 12 | 10},
        {FETCH_XOR, 12, 10, 12 ^ 10},
        {FETCH_SHIFT_LEFT, 1, 63, INT64_MIN},
        {FETCH_SHIFT_LEFT, 1, 65, 2}, /* BPF's rule; C has none */
        {FETCH_SHIFT_RIGHT, -1, 60, UINT64_MAX >> 60},
        {FETCH_SHIFT_RIGHT_SIGNED, -64, 3, -64 >> 3},
        {FETCH_SHIFT_RIGHT_SIGNED, INT64_MIN, 63, -1},
        {FETCH_DIVIDE, -1, 2, UINT64_MAX / 2},
        {FETCH_DIVIDE_SIGNED, -7, 2, -7 / 2},
        {FETCH_DIVIDE_SIGNED, INT64_MIN, -1, INT64_MIN},
        {FETCH_REMAINDER, -1, 10, UINT64_MAX % 10},
        {FETCH_REMAINDER_SIGNED, -7, 2, -7 % 2},
        {FETCH_REMAINDER_SIGNED, INT64_MIN, -1, 0},
        {FETCH_LESS_UNSIGNED, -1, 0, false},
        {FETCH_LESS_OR_EQUAL_UNSIGNED, 0, -1, true},
        {FETCH_EQUAL, 4, 4, true},
        {FETCH_NOT_EQUAL, 4, 4, false},
        {FETCH_LESS, -1, 0, true},
        {FETCH_LESS, 4, 4, false},
        {FETCH_LESS_OR_EQUAL, 4, 4, true},
        {FETCH_LESS_OR_EQUAL, 0, -1, false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const char *row = arena_printf(*state, "row %zu", i);
        const struct fetch *folded = fetch_with_constant(
            *state, rows[i].op, fetch_constant(*state, rows[i].left), rows[i].right);
        CHECK_NUMBER(row, folded->op, FETCH_CONSTANT);
        CHECK_NUMBER(row, folded->number, rows[i].result);
    }
}

static void extension_is_a_c_cast(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        uint64_t number = random_next(&seed);
        assert_int_equal(extend_bits(number, 8, false), (uint8_t)number);
        assert_int_equal(extend_bits(number, 16, true), (int16_t)number);
        assert_int_equal(extend_bits(number, 32, true), (int32_t)number);
        assert_int_equal(extend_bits(number, 32, false), (uint32_t)number);
        assert_int_equal(extend_bits(number, 64, true), number);
        assert_int_equal(extend_bits(number, 1, true), -(number & 1));
    }
}

static void folding_never_changes_a_result(void **state)
{
    uint64_t seed = 2;
    uint64_t memory[4];
    struct machine machine = {.load_bias = 0x555500000000,
                              .memory = {(const uint8_t *)memory, sizeof memory}};
    for (size_t round = 0; round < 30000; round++) {
        machine.registers[round % MACHINE_REGISTERS] = random_next(&seed);
        memory[0] = memory[2] = random_next(&seed);
        memory[1] = memory[3] = random_next(&seed);
        uint64_t expected;
        const struct fetch *fetch = machine_random_fetch(&machine, *state, &seed, 4, &expected);
        CHECK(machine_evaluate(&machine, fetch) == expected, "round %zu", round);
        arena_deinit(*state);
    }
}

static void steps_that_change_nothing_leave_no_node(void **state)
{
    const struct fetch *base = fetch_register(*state, 5);
    const struct fetch *plus_8 = fetch_with_constant(*state, FETCH_ADD, base, 8);
    assert_true(fetch_equal(fetch_with_constant(*state, FETCH_SUBTRACT, plus_8, 8), base));
    assert_true(fetch_equal(fetch_with_constant(*state, FETCH_ADD, plus_8, 16),
                            fetch_with_constant(*state, FETCH_ADD, base, 24)));
    assert_true(fetch_equal(fetch_with_constant(*state, FETCH_MULTIPLY, base, 1), base));
    assert_true(fetch_equal(fetch_with_constant(*state, FETCH_SHIFT_RIGHT, base, 0), base));

    const struct fetch *word = fetch_load(*state, base, 4, SPACE_USER);
    assert_true(fetch_equal(fetch_extend(*state, word, 32, false), word));
    assert_true(fetch_equal(fetch_extend(*state, word, 33, true), word));
}

static void what_depends_on_the_unavailable_has_its_reason(void **state)
{
    const struct fetch *gone = fetch_unavailable(*state, STATUS_FLOAT_REGISTER);
    const struct fetch *present = fetch_register(*state, 0);
    const struct fetch *rows[] = {
        fetch_load(*state, gone, 8, SPACE_USER),
        fetch_extend(*state, gone, 8, true),
        fetch_binary(*state, FETCH_ADD, gone, present),
        fetch_binary(*state, FETCH_LESS, present, gone),
        fetch_with_constant(*state, FETCH_MULTIPLY, gone, 0),
        fetch_select(*state, gone, present, present),
        fetch_select(*state, present, gone, gone),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK(rows[i]->op == FETCH_UNAVAILABLE && rows[i]->status == STATUS_FLOAT_REGISTER,
              "row %zu", i);
}

static void the_number_of_nodes_is_bounded(void **state)
{
    const struct fetch *chain = fetch_register(*state, 0);
    for (int nodes = 1; nodes < FETCH_MOST_NODES; nodes++)
        chain = fetch_load(*state, chain, 8, SPACE_USER);
    assert_int_equal(chain->op, FETCH_LOAD);
    assert_int_equal(fetch_load(*state, chain, 8, SPACE_USER)->status, STATUS_UNSUPPORTED_LOCATION);

    /* A shared operand is emitted twice, so it has to count twice. */
    const struct fetch *doubled = fetch_register(*state, 0);
    for (int i = 0; i < 12; i++)
        doubled = fetch_binary(*state, FETCH_MULTIPLY, doubled, doubled);
    assert_int_equal(doubled->status, STATUS_UNSUPPORTED_LOCATION);
}

static void fetches_are_equal_only_if_every_part_is(void **state)
{
    const struct fetch *di = fetch_register(*state, 5);
    const struct fetch *si = fetch_register(*state, 4);
    const struct fetch *rows[] = {
        di,
        si,
        fetch_constant(*state, 5),
        fetch_unavailable(*state, STATUS_OPTIMIZED_OUT),
        fetch_unavailable(*state, STATUS_NOT_STORED_YET),
        fetch_load(*state, di, 8, SPACE_USER),
        fetch_load(*state, si, 8, SPACE_USER),
        fetch_load(*state, di, 4, SPACE_USER),
        fetch_load(*state, di, 8, SPACE_BY_ADDRESS),
        fetch_binary(*state, FETCH_SUBTRACT, di, si),
        fetch_binary(*state, FETCH_SUBTRACT, di, di),
        fetch_select(*state, di, di, si),
        fetch_select(*state, si, di, si),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct fetch copy = *rows[i];
        for (size_t j = 0; j < ARRAY_LENGTH(rows); j++)
            CHECK(fetch_equal(&copy, rows[j]) == (i == j), "rows %zu and %zu", i, j);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(constants_fold_as_c_computes),
        cmocka_unit_test(extension_is_a_c_cast),
        ARENA_TEST(folding_never_changes_a_result),
        ARENA_TEST(steps_that_change_nothing_leave_no_node),
        ARENA_TEST(what_depends_on_the_unavailable_has_its_reason),
        ARENA_TEST(the_number_of_nodes_is_bounded),
        ARENA_TEST(fetches_are_equal_only_if_every_part_is),
    };
    return cmocka_run_group_tests_name("fetch", tests, NULL, NULL);
}
