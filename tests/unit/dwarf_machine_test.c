/* Whole locations, as libdw decodes them, at the entry of a function whose first two arguments
 * are the operands. */
#include "resolve/location.h"

#include <dwarf.h>

#include "arch/x86_64.h"
#include "base/buffer.h"
#include "tests/unit/check.h"
#include "tests/unit/dwarf_file.h"
#include "tests/unit/machine.h"

/* Offsets in the unit. */
enum {
    LONG = DWARF_UNIT_HEADER_SIZE + 1 + sizeof "GNU C",
    INT = LONG + 3,
    DOUBLE = INT + 3,
    MINUS_SEVEN = DOUBLE + 3,
    DOUBLING = MINUS_SEVEN + 3,
    VARIABLE = DOUBLING + 4,
};

#define A DW_OP_breg5, 0
#define B DW_OP_breg4, 0
#define JUMP(op, distance) op, (uint8_t)(distance), (uint8_t)((distance) < 0 ? 0xff : 0)
#define ROW(expected, ...)                                                                         \
    {                                                                                              \
#__VA_ARGS__, BYTES(__VA_ARGS__), (uint64_t)(expected)                                     \
    }

struct row {
    const char *name;
    struct bytes expression;
    uint64_t expected;
};

struct subject {
    struct dwarf_file file;
    struct image image;
    struct place place;
};

static void subject_deinit(struct subject *subject)
{
    arena_deinit(&subject->image.arena);
    dwarf_file_destroy(&subject->file);
}

static void subject_init(struct subject *subject, struct arena *arena, uint8_t type,
                         struct bytes expression)
{
    /* clang-format off */
    static const uint8_t abbreviations[] = {
        1, DW_TAG_compile_unit, DW_CHILDREN_yes, DW_AT_producer, DW_FORM_string, 0, 0,
        2, DW_TAG_base_type, DW_CHILDREN_no,
            DW_AT_encoding, DW_FORM_data1, DW_AT_byte_size, DW_FORM_data1, 0, 0,
        3, DW_TAG_variable, DW_CHILDREN_no,
            DW_AT_type, DW_FORM_ref1, DW_AT_const_value, DW_FORM_sdata, 0, 0,
        4, DW_TAG_dwarf_procedure, DW_CHILDREN_no, DW_AT_location, DW_FORM_exprloc, 0, 0,
        5, DW_TAG_variable, DW_CHILDREN_no,
            DW_AT_type, DW_FORM_ref1, DW_AT_location, DW_FORM_exprloc, 0, 0,
        0,
    };
    const uint8_t before_location[] = {
        1, 'G', 'N', 'U', ' ', 'C', 0,
        2, DW_ATE_signed, 8,
        2, DW_ATE_signed, 4,
        2, DW_ATE_float, 8,
        3, INT, 0x79,
        4, 2, DW_OP_dup, DW_OP_plus,
        5, type, (uint8_t)expression.size,
    };
    /* clang-format on */
    CLEANUP(buffer_deinit) struct buffer entries = {0};
    buffer_add(&entries, before_location, sizeof before_location);
    buffer_add(&entries, expression.data, expression.size);
    buffer_add_char(&entries, 0);
    struct dwarf_unit unit = {{abbreviations, sizeof abbreviations},
                              {(const uint8_t *)entries.data, entries.length}};
    *subject = (struct subject){.file = dwarf_file_create(arena, &unit, 1, (struct bytes){0})};
    subject->image = (struct image){.arch = &arch_x86_64, .dwarf = subject->file.dwarf};
    struct frame frame = {.arena = arena, .image = &subject->image, .at_entry = true};
    Dwarf_Die variable;
    subject->place =
        location_of(&frame, dwarf_offdie(subject->file.dwarf, VARIABLE, &variable)).place;
}

static uint64_t evaluate(const struct fetch *fetch, int64_t a, int64_t b)
{
    static const uint8_t memory[] = {0x21, 0x43, 0x65, 0x87, 0xa9, 0xcb, 0xed, 0x0f, 0x99};
    struct machine machine = {.registers = {[X86_64_DI] = (uint64_t)a, [X86_64_SI] = (uint64_t)b},
                              .memory = {memory, sizeof memory}};
    return machine_evaluate(&machine, fetch);
}

static const struct fetch *read_row(struct arena *arena, uint8_t type, const struct row *row)
{
    CLEANUP(subject_deinit) struct subject subject;
    subject_init(&subject, arena, type, row->expression);
    return place_read(arena, subject.place, type == INT ? 32 : 64);
}

static void check_rows(struct arena *arena, const struct row *rows, size_t count, int64_t a,
                       int64_t b)
{
    for (const struct row *row = rows; row < rows + count; row++)
        CHECK_NUMBER(row->name, evaluate(read_row(arena, LONG, row), a, b), row->expected);
}

static void both_ways_of_a_branch_are_followed(void **state)
{
    for (int64_t a = -2; a <= 2; a++) {
        int64_t b = 1;
        const struct row rows[] = {
            ROW(a > b ? a : b, A, B, DW_OP_over, DW_OP_over, DW_OP_gt, JUMP(DW_OP_bra, 1),
                DW_OP_swap, DW_OP_drop, DW_OP_stack_value),
            ROW(a ? 4 : 3, A, JUMP(DW_OP_bra, 4), DW_OP_lit3, JUMP(DW_OP_skip, 1), DW_OP_lit4,
                DW_OP_stack_value),
            /* A loop that counts down from 3, and doubles at each turn. */
            ROW(8 * a, A, DW_OP_lit3, DW_OP_swap, DW_OP_dup, DW_OP_plus, DW_OP_swap, DW_OP_lit1,
                DW_OP_minus, DW_OP_dup, JUMP(DW_OP_bra, -10), DW_OP_drop, DW_OP_stack_value),
        };
        check_rows(*state, rows, ARRAY_LENGTH(rows), a, b);
    }
}

static void other_entries_and_typed_operands_are_read(void **state)
{
    const struct row rows[] = {
        ROW(2 * 21, B, DW_OP_call2, DOUBLING, 0, DW_OP_stack_value),
        ROW(4 * 21, B, DW_OP_call4, DOUBLING, 0, 0, 0, DW_OP_call2, DOUBLING, 0, DW_OP_stack_value),
        ROW(-7, DW_OP_GNU_variable_value, MINUS_SEVEN, 0, 0, 0, DW_OP_stack_value),
        ROW(21, DW_OP_regval_type, X86_64_SI, INT, DW_OP_stack_value),
        ROW((int32_t)0x87654321, A, DW_OP_deref_type, 4, INT, DW_OP_stack_value),
        ROW(0x0fedcba987654321, A, DW_OP_GNU_deref_type, 8, DOUBLE, DW_OP_stack_value),
        ROW(-2, DW_OP_const_type, INT, 4, 0xfe, 0xff, 0xff, 0xff, DW_OP_stack_value),
        ROW(21, B, DW_OP_reinterpret, DOUBLE, DW_OP_stack_value),
        ROW(21, DW_OP_entry_value, 1, DW_OP_reg4, DW_OP_stack_value),
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows), MACHINE_MEMORY_ADDRESS, 21);
}

static void pieces_start_at_their_offsets(void **state)
{
    const struct row rows[] = {
        ROW(0x0fedcba987654321, A),
        ROW(0x90fedcba98765432, A, DW_OP_bit_piece, 64, 4),
        ROW(0x11223344, DW_OP_reg4, DW_OP_bit_piece, 32, 32, DW_OP_lit0, DW_OP_stack_value,
            DW_OP_piece, 4),
        ROW(0x5566778843210302, DW_OP_implicit_value, 3, 1, 2, 3, DW_OP_bit_piece, 16, 8, A,
            DW_OP_piece, 2, DW_OP_reg4, DW_OP_piece, 4),
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows), MACHINE_MEMORY_ADDRESS, 0x1122334455667788);
}

static void a_hole_costs_only_its_own_bits(void **state)
{
    CLEANUP(subject_deinit) struct subject subject;
    subject_init(&subject, *state, LONG, BYTES(DW_OP_piece, 4, DW_OP_reg5, DW_OP_piece, 2));
    assert_int_equal(place_read(*state, subject.place, 8)->status, STATUS_OPTIMIZED_OUT);
    assert_int_equal(evaluate(place_read(*state, place_advance(subject.place, 32), 16), 9, 0), 9);
    assert_int_equal(place_read(*state, place_advance(subject.place, 48), 8)->status,
                     STATUS_OPTIMIZED_OUT);
}

static void an_implicit_pointer_has_a_target_but_no_value(void **state)
{
    CLEANUP(subject_deinit) struct subject subject;
    subject_init(&subject, *state, LONG, BYTES(DW_OP_implicit_pointer, MINUS_SEVEN, 0, 0, 0, 1));
    struct place target;
    assert_int_equal(place_read(*state, subject.place, 64)->status, STATUS_OPTIMIZED_OUT);
    assert_true(place_implicit_target(subject.place, &target));
    assert_int_equal(low_bits(evaluate(place_read(*state, target, 8), 0, 0), 8), 0xff);

    CLEANUP(subject_deinit) struct subject before;
    subject_init(&before, *state, LONG, BYTES(DW_OP_implicit_pointer, MINUS_SEVEN, 0, 0, 0, 0x7f));
    assert_false(place_implicit_target(before.place, &target));
}

static void an_int_is_given_where_its_width_does_not_matter(void **state)
{
    const struct row row = ROW(0, A, DW_OP_lit2, DW_OP_shra, DW_OP_stack_value);
    const struct fetch *quarter = read_row(*state, INT, &row);
    assert_int_equal(quarter->op, FETCH_SELECT);
    assert_int_equal(quarter->left->status, STATUS_UNSUPPORTED_LOCATION);
    assert_int_equal(evaluate(quarter, 40, 0), 10);
    assert_int_equal(evaluate(quarter, -40, 0), -10);
    assert_true(evaluate(quarter->condition, (uint32_t)-40, 0));
}

static void what_cannot_be_followed_is_marked(void **state)
{
    const struct row rows[] = {
        ROW(STATUS_UNSUPPORTED_LOCATION, JUMP(DW_OP_skip, -3)),
        ROW(STATUS_UNSUPPORTED_LOCATION, A, JUMP(DW_OP_skip, -4)),
        ROW(STATUS_UNSUPPORTED_LOCATION, A, JUMP(DW_OP_skip, -100)),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_call2, VARIABLE, 0),
        ROW(STATUS_UNSUPPORTED_LOCATION, DW_OP_GNU_variable_value, VARIABLE, 0, 0, 0),
        ROW(STATUS_UNSUPPORTED_LOCATION, B, DW_OP_convert, DOUBLE, DW_OP_stack_value),
        ROW(STATUS_UNSUPPORTED_LOCATION, B, DW_OP_reinterpret, DOUBLE, DW_OP_neg,
            DW_OP_stack_value),
        ROW(STATUS_FLOAT_REGISTER, DW_OP_regval_type, X86_64_XMM0, DOUBLE, DW_OP_stack_value),
        ROW(STATUS_THREAD_LOCAL, DW_OP_lit0, DW_OP_form_tls_address),
        ROW(STATUS_NOT_STORED_YET, DW_OP_reg3),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_NUMBER(rows[i].name, read_row(*state, LONG, &rows[i])->status, rows[i].expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(both_ways_of_a_branch_are_followed),
        ARENA_TEST(other_entries_and_typed_operands_are_read),
        ARENA_TEST(pieces_start_at_their_offsets),
        ARENA_TEST(a_hole_costs_only_its_own_bits),
        ARENA_TEST(an_implicit_pointer_has_a_target_but_no_value),
        ARENA_TEST(an_int_is_given_where_its_width_does_not_matter),
        ARENA_TEST(what_cannot_be_followed_is_marked),
    };
    return cmocka_run_group_tests_name("dwarf_machine", tests, NULL, NULL);
}
