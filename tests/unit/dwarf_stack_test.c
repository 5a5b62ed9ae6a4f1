/* Expressions are encoded, and then decoded by libdw, since the stack relies on how it does so. */
#include "resolve/dwarf_stack.h"

#include <dwarf.h>

#include "base/buffer.h"
#include "tests/unit/check.h"
#include "tests/unit/dwarf_file.h"
#include "tests/unit/machine.h"

/* The offsets of the base types in the unit. */
enum {
    GENERIC = 0,
    U8 = DWARF_UNIT_HEADER_SIZE + 1,
    S16 = U8 + 3,
    U32 = S16 + 3,
    S32 = U32 + 3,
    U64 = S32 + 3,
    U128 = U64 + 3,
    DOUBLE = U128 + 3,
    VARIABLE = DOUBLE + 3,
};

#define ROW(expected, ...)                                                                         \
    {                                                                                              \
#__VA_ARGS__, BYTES(__VA_ARGS__), (uint64_t)(expected)                                     \
    }
#define CONVERT(type) DW_OP_convert, type
#define CONVERT_BOTH(type) CONVERT(type), DW_OP_swap, CONVERT(type), DW_OP_swap

struct row {
    const char *name;
    struct bytes expression;
    uint64_t expected;
};

static struct dwarf_file file_with(struct arena *arena, struct bytes expression)
{
    /* clang-format off */
    static const uint8_t abbreviations[] = {
        1, DW_TAG_compile_unit, DW_CHILDREN_yes, 0, 0,
        2, DW_TAG_base_type, DW_CHILDREN_no,
            DW_AT_encoding, DW_FORM_data1, DW_AT_byte_size, DW_FORM_data1, 0, 0,
        3, DW_TAG_variable, DW_CHILDREN_no, DW_AT_location, DW_FORM_exprloc, 0, 0,
        0,
    };
    static const uint8_t before_location[] = {
        1,
        2, DW_ATE_unsigned_char, 1,
        2, DW_ATE_signed, 2,
        2, DW_ATE_unsigned, 4,
        2, DW_ATE_signed, 4,
        2, DW_ATE_unsigned, 8,
        2, DW_ATE_unsigned, 16,
        2, DW_ATE_float, 8,
        3,
    };
    /* clang-format on */
    CLEANUP(buffer_deinit) struct buffer entries = {0};
    buffer_add(&entries, before_location, sizeof before_location);
    buffer_add_char(&entries, (char)expression.size);
    buffer_add(&entries, expression.data, expression.size);
    buffer_add_char(&entries, 0);
    struct dwarf_unit unit = {{abbreviations, sizeof abbreviations},
                              {(const uint8_t *)entries.data, entries.length}};
    return dwarf_file_create(arena, &unit, 1, (struct bytes){0});
}

/* Starts with `top` over `below`. */
static const struct fetch *run(struct arena *arena, const struct row *row,
                               const struct fetch *below, const struct fetch *top)
{
    CLEANUP(dwarf_file_destroy) struct dwarf_file file = file_with(arena, row->expression);
    Dwarf_Die variable;
    Dwarf_Attribute location;
    Dwarf_Op *ops;
    size_t count;
    dwarf_attr(dwarf_offdie(file.dwarf, VARIABLE, &variable), DW_AT_location, &location);
    CHECK(dwarf_getlocation(&location, &ops, &count) == 0, "%s: %s", row->name, dwarf_errmsg(-1));

    struct dwarf_stack stack;
    dwarf_stack_init(&stack, arena, SPACE_USER);
    dwarf_stack_push(&stack, below);
    dwarf_stack_push(&stack, top);
    for (size_t i = 0; i < count; i++)
        dwarf_stack_apply(&stack, &location, &ops[i]);
    return dwarf_stack_result(&stack);
}

/* Each row runs on registers, and again on constants, which fold. */
static void check_rows(struct arena *arena, const struct row *rows, size_t count, uint64_t a,
                       uint64_t b)
{
    static const uint8_t memory[] = {0xf1, 0xf2, 3, 4, 5, 6, 7, 0x88};
    struct machine machine = {.registers = {a, b}, .memory = {memory, sizeof memory}};
    for (const struct row *row = rows; row < rows + count; row++) {
        const char *name = arena_printf(arena, "%s on %#" PRIx64 ", %#" PRIx64, row->name, a, b);
        const struct fetch *results[] = {
            run(arena, row, fetch_register(arena, 0), fetch_register(arena, 1)),
            run(arena, row, fetch_constant(arena, a), fetch_constant(arena, b)),
        };
        for (size_t i = 0; i < ARRAY_LENGTH(results); i++)
            CHECK_NUMBER(name, machine_evaluate(&machine, results[i]), row->expected);
    }
}

static void for_each_pair(struct arena *arena, void (*check)(struct arena *, uint64_t, uint64_t))
{
    static const uint64_t numbers[] = {
        0, 5, UINT64_MAX, 0x80000000, 0x7fffffff, UINT64_C(1) << 63, 0x12345678fedc8a98};
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(numbers); j++)
            check(arena, numbers[i], numbers[j]);
    }
}

static void check_generic(struct arena *arena, uint64_t a, uint64_t b)
{
    const struct row rows[] = {
        ROW(a + b, DW_OP_plus),
        ROW(a - b, DW_OP_minus),
        ROW(a * b, DW_OP_mul),
        ROW(a & b, DW_OP_and),
        ROW(a | b, DW_OP_or),
        ROW(a ^ b, DW_OP_xor),
        ROW(-b, DW_OP_neg),
        ROW(~b, DW_OP_not),
        ROW(b + 129, DW_OP_plus_uconst, 0x81, 0x01),
        ROW(b << 7, DW_OP_lit7, DW_OP_shl),
        ROW(b >> 7, DW_OP_lit7, DW_OP_shr),
        ROW((int64_t)b >> 7, DW_OP_lit7, DW_OP_shra),
        ROW(b < 64 ? a << b : 0, DW_OP_shl),
        ROW(b < 64 ? a >> b : 0, DW_OP_shr),
        ROW((int64_t)a >> (b < 64 ? b : 63), DW_OP_shra),
        ROW((int64_t)b / -5, DW_OP_const1s, 0xfb, DW_OP_div),
        ROW(b % 7, DW_OP_lit7, DW_OP_mod),
        ROW((int64_t)b < 0 ? -b : b, DW_OP_abs),
        ROW(a == b, DW_OP_eq),
        ROW(a != b, DW_OP_ne),
        ROW((int64_t)a < (int64_t)b, DW_OP_lt),
        ROW((int64_t)a <= (int64_t)b, DW_OP_le),
        ROW((int64_t)a > (int64_t)b, DW_OP_gt),
        ROW((int64_t)a >= (int64_t)b, DW_OP_ge),
    };
    check_rows(arena, rows, ARRAY_LENGTH(rows), a, b);
}

static void generic_arithmetic_is_that_of_c(void **state)
{
    for_each_pair(*state, check_generic);
}

static void check_typed(struct arena *arena, uint64_t a, uint64_t b)
{
    const struct row rows[] = {
        ROW((uint8_t)b, CONVERT(U8)),
        ROW((int16_t)b, DW_OP_GNU_convert, S16),
        ROW((uint32_t)(int16_t)b, CONVERT(S16), CONVERT(U32), CONVERT(GENERIC)),
        ROW((int32_t)b, CONVERT(S32), CONVERT(U64)),
        ROW((uint32_t)(a + b), CONVERT_BOTH(U32), DW_OP_plus),
        ROW((int32_t)(a * b), CONVERT_BOTH(S32), DW_OP_mul),
        ROW((uint8_t)~b, CONVERT(U8), DW_OP_not),
        ROW((uint32_t)(b + b), CONVERT(U32), DW_OP_dup, DW_OP_plus),
        ROW((uint32_t)b >> 4, DW_OP_lit4, CONVERT_BOTH(S32), DW_OP_shr),
        ROW((uint32_t)((int32_t)b >> 4), DW_OP_lit4, CONVERT_BOTH(U32), DW_OP_shra),
        ROW((uint32_t)a < (uint32_t)b, CONVERT_BOTH(U32), DW_OP_lt),
        ROW((int32_t)a < (int32_t)b, CONVERT_BOTH(S32), DW_OP_lt),
        ROW(b / 7, DW_OP_lit7, CONVERT_BOTH(U64), DW_OP_div),
        ROW((int32_t)b / 7, DW_OP_lit7, CONVERT_BOTH(S32), DW_OP_div),
        ROW((int32_t)b % 7, DW_OP_lit7, CONVERT_BOTH(S32), DW_OP_mod),
        ROW((uint32_t)b, CONVERT(S32), DW_OP_reinterpret, U32),
        ROW(a < b, CONVERT_BOTH(U64), DW_OP_lt),
        ROW(a >= b, CONVERT_BOTH(U64), DW_OP_ge),
        ROW(a == b, CONVERT_BOTH(U64), DW_OP_eq),
    };
    check_rows(arena, rows, ARRAY_LENGTH(rows), a, b);
}

static void typed_arithmetic_is_that_of_c(void **state)
{
    for_each_pair(*state, check_typed);
}

static void literals_and_loads(void **state)
{
    const struct row rows[] = {
        ROW(0, DW_OP_lit0),
        ROW(31, DW_OP_lit31),
        ROW(255, DW_OP_const1u, 0xff),
        ROW(-1, DW_OP_const1s, 0xff),
        ROW(INT16_MIN, DW_OP_const2s, 0x00, 0x80),
        ROW(0x80000000, DW_OP_const4u, 0, 0, 0, 0x80),
        ROW(INT32_MIN, DW_OP_const4s, 0, 0, 0, 0x80),
        ROW(INT64_MIN, DW_OP_const8u, 0, 0, 0, 0, 0, 0, 0, 0x80),
        ROW(127, DW_OP_constu, 0x7f),
        ROW(-1, DW_OP_consts, 0x7f),
        ROW(0x880706050403f2f1, DW_OP_deref),
        ROW(0xf2f1, DW_OP_deref_size, 2),
        ROW(0x88, DW_OP_plus_uconst, 7, DW_OP_deref_size, 1),
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows), 0, MACHINE_MEMORY_ADDRESS);
}

static void the_stack_is_rearranged(void **state)
{
    const struct row rows[] = {
        ROW(20, DW_OP_nop),
        ROW(10, DW_OP_drop),
        ROW(10, DW_OP_over),
        ROW(20 - 10, DW_OP_swap, DW_OP_minus),
        ROW(20 + 20, DW_OP_dup, DW_OP_plus),
        ROW(10, DW_OP_lit30, DW_OP_pick, 2),
        ROW(20, DW_OP_lit30, DW_OP_rot),
        ROW(10, DW_OP_lit30, DW_OP_rot, DW_OP_drop),
        ROW(30, DW_OP_lit30, DW_OP_rot, DW_OP_drop, DW_OP_drop),
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows), 10, 20);
}

static void what_cannot_be_computed_is_unavailable(void **state)
{
    const struct row rows[] = {
        ROW(STATUS_OPTIMIZED_OUT, DW_OP_drop, DW_OP_drop),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_drop, DW_OP_drop, DW_OP_drop, DW_OP_lit1),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_plus, DW_OP_plus),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_drop, DW_OP_swap),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_rot),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_pick, 2),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_deref_size, 0),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_deref_size, 9),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_xderef, DW_OP_lit1),
        ROW(STATUS_UNSUPPORTED_LOCATION, CONVERT(DOUBLE)),
        ROW(STATUS_UNSUPPORTED_LOCATION, CONVERT(U128)),
        ROW(STATUS_UNSUPPORTED_LOCATION, CONVERT(127)),
    };
    const struct fetch *operand = fetch_register(*state, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_NUMBER(rows[i].name, run(*state, &rows[i], operand, operand)->status,
                     rows[i].expected);
}

static void the_first_failure_is_the_reason(void **state)
{
    const struct row row = ROW(STATUS_FLOAT_REGISTER, DW_OP_xderef);
    const struct fetch *result = run(*state, &row, fetch_unavailable(*state, STATUS_FLOAT_REGISTER),
                                     fetch_unavailable(*state, STATUS_OPTIMIZED_OUT));
    assert_int_equal(result->status, row.expected);
}

static void the_depth_is_bounded(void **state)
{
    struct dwarf_stack stack;
    dwarf_stack_init(&stack, *state, SPACE_USER);
    for (int depth = 1; depth <= DWARF_STACK_DEPTH + 1; depth++) {
        dwarf_stack_push(&stack, fetch_constant(*state, depth));
        assert_int_equal(dwarf_stack_result(&stack)->status,
                         depth <= DWARF_STACK_DEPTH ? STATUS_OK : STATUS_UNSUPPORTED_LOCATION);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(generic_arithmetic_is_that_of_c),
        ARENA_TEST(typed_arithmetic_is_that_of_c),
        ARENA_TEST(literals_and_loads),
        ARENA_TEST(the_stack_is_rearranged),
        ARENA_TEST(what_cannot_be_computed_is_unavailable),
        ARENA_TEST(the_first_failure_is_the_reason),
        ARENA_TEST(the_depth_is_bounded),
    };
    return cmocka_run_group_tests_name("dwarf_stack", tests, NULL, NULL);
}
