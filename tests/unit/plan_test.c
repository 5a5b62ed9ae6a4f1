#include "plan/plan.h"

#include "tests/unit/check.h"

static void a_record_is_laid_out_as_the_equivalent_struct(void **state)
{
    struct expected {
        char header[offsetof(struct record, statuses)];
        uint8_t statuses[5];
        _Alignas(8) uint64_t small;
        struct record_string first;
        uint64_t wide[2];
        struct record_string second;
        uint64_t last;
        char first_text[11];
        char second_text[258];
        char end;
    };
    const struct fetch *di = fetch_register(*state, 5);
    struct value members[] = {
        {.kind = VALUE_STRING, .fetch = di, .string_read_size = 11},
        {.kind = VALUE_STRING,
         .fetch = fetch_unavailable(*state, STATUS_OPTIMIZED_OUT),
         .string_read_size = 1000},
        {.kind = VALUE_UNSIGNED, .size = 16, .fetch = di, .fetch_high = di},
    };
    struct value values[] = {
        {.kind = VALUE_CHAR, .size = 1, .fetch = di},
        {.kind = VALUE_STRUCT, .children = members, .child_count = ARRAY_LENGTH(members)},
        {.kind = VALUE_ARRAY},
        {.kind = VALUE_STRING, .fetch = di, .string_read_size = 258},
        {.kind = VALUE_HEX, .size = 8, .fetch = di},
    };
    struct site site = {.values = values, .value_count = ARRAY_LENGTH(values)};
    site_lay_out(&site, *state);

    const struct {
        const struct value *value;
        size_t slot;
    } rows[] = {
        {&values[0], offsetof(struct expected, small)},
        {&members[0], offsetof(struct expected, first)},
        {&members[2], offsetof(struct expected, wide)},
        {&values[3], offsetof(struct expected, second)},
        {&values[4], offsetof(struct expected, last)},
    };
    assert_int_equal(site.capture_count, ARRAY_LENGTH(rows));
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        assert_ptr_equal(site.captures[i], rows[i].value);
        assert_int_equal(rows[i].value->status_offset, offsetof(struct expected, statuses) + i);
        assert_int_equal(rows[i].value->slot_offset, rows[i].slot);
    }
    assert_int_equal(site.fixed_size, offsetof(struct expected, first_text));
    assert_int_equal(members[0].string_latest_start, offsetof(struct expected, first_text));
    assert_int_equal(values[3].string_latest_start, offsetof(struct expected, second_text));
    assert_int_equal(site.largest_size, offsetof(struct expected, end));
}

static void neighbours_in_memory_share_a_block(void **state)
{
    static const struct {
        unsigned base;
        unsigned offset;
        unsigned size;
        unsigned block;
        unsigned in_block;
    } rows[] = {{5, 16, 4, 0, 0},   {5, 24, 8, 0, 8},   {5, 24, 2, 0, 8},
                {5, 2000, 1, 1, 0}, {4, 2001, 1, 2, 0}, {4, 1999, 1, 3, 0}};
    struct value members[ARRAY_LENGTH(rows)];
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const struct fetch *address = fetch_with_constant(
            *state, FETCH_ADD, fetch_register(*state, rows[i].base), rows[i].offset);
        members[i] = (struct value){.size = rows[i].size,
                                    .fetch = fetch_load(*state, address, rows[i].size, SPACE_USER)};
    }
    struct value whole = {
        .kind = VALUE_STRUCT, .children = members, .child_count = ARRAY_LENGTH(rows)};
    struct site site = {.values = &whole, .value_count = 1};
    site_lay_out(&site, *state);
    assert_int_equal(site.capture_count, 0);
    assert_int_equal(site.block_count, 4);
    assert_int_equal(site.blocks[0]->size, 16);
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK(members[i].block == site.blocks[rows[i].block] &&
                  members[i].slot_offset == rows[i].in_block,
              "row %zu", i);
}

static void a_record_without_values_is_its_header(void **state)
{
    struct site site = {0};
    site_lay_out(&site, *state);
    assert_int_equal(site.fixed_size, sizeof(struct record));
    assert_int_equal(site.largest_size, sizeof(struct record));
}

static void a_status_is_found_at_any_depth(void **state)
{
    struct value leaves[] = {{.fetch = fetch_register(*state, 0)},
                             {.fetch = fetch_unavailable(*state, STATUS_NOT_STORED_YET)}};
    struct value array = {.kind = VALUE_ARRAY, .children = leaves, .child_count = 2};
    struct value whole = {.kind = VALUE_STRUCT, .children = &array, .child_count = 1};
    assert_true(value_has_status(&whole, STATUS_NOT_STORED_YET));
    assert_false(value_has_status(&whole, STATUS_OPTIMIZED_OUT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_record_is_laid_out_as_the_equivalent_struct),
        ARENA_TEST(neighbours_in_memory_share_a_block),
        ARENA_TEST(a_record_without_values_is_its_header),
        ARENA_TEST(a_status_is_found_at_any_depth),
    };
    return cmocka_run_group_tests_name("plan", tests, NULL, NULL);
}
