#include "base/reader.h"

#include "tests/unit/check.h"

static struct reader reader_of(const char *bytes, size_t size)
{
    return (struct reader){.bytes = {(const uint8_t *)bytes, size}};
}

static void uleb128_is_decoded(void **state)
{
    (void)state;
    static const struct {
        const char *bytes;
        size_t size;
        uint64_t number;
    } rows[] = {
        /* The examples in DWARF 5, section 7.6. */
        {"\x02", 1, 2},
        {"\x7f", 1, 127},
        {"\x80\x01", 2, 128},
        {"\x81\x01", 2, 129},
        {"\xb9\x64", 2, 12857},
        {"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", 10, UINT64_MAX},
        /* Padded past 64 bits. */
        {"\x85\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00", 12, 5},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct reader whole = reader_of(rows[i].bytes, rows[i].size);
        assert_int_equal(reader_uleb128(&whole), rows[i].number);
        assert_int_equal(whole.position, rows[i].size);
        assert_false(whole.overrun);

        struct reader cut = reader_of(rows[i].bytes, rows[i].size - 1);
        reader_uleb128(&cut);
        CHECK(cut.overrun, "row %zu was cut unnoticed", i);
    }
}

static void numbers_are_little_endian(void **state)
{
    (void)state;
    struct reader reader = reader_of("\x01\x82\x01\x02\x03\x04\x05\x06\x07\xf8", 10);
    assert_int_equal(reader_number(&reader, 2), 0x8201);
    assert_int_equal(reader_number(&reader, 8), 0xf807060504030201);
    assert_false(reader.overrun);
    assert_int_equal(reader_number(&reader, 4), 0);
    assert_true(reader.overrun);
}

static void runs_of_bytes_stay_inside(void **state)
{
    (void)state;
    static const struct {
        size_t position;
        size_t size;
        bool fits;
    } rows[] = {
        {0, 4, true},  {1, 2, true},  {4, 0, true},         {0, 5, false},
        {4, 1, false}, {5, 0, false}, {2, SIZE_MAX, false}, {SIZE_MAX, 2, false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct reader reader = reader_of("abcd", 4);
        reader.position = rows[i].position;
        struct bytes run = reader_bytes(&reader, rows[i].size);
        CHECK(reader.overrun != rows[i].fits, "row %zu: overrun is %d", i, reader.overrun);
        assert_int_equal(run.size, rows[i].fits ? rows[i].size : 0);
        assert_ptr_equal(run.data, rows[i].fits ? reader.bytes.data + rows[i].position : NULL);
    }
}

static void an_overrun_outlasts_later_good_reads(void **state)
{
    (void)state;
    struct reader reader = reader_of("ab", 2);
    reader_bytes(&reader, 3);
    reader_byte(&reader);
    reader_bytes(&reader, 1);
    assert_true(reader.overrun);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uleb128_is_decoded),
        cmocka_unit_test(numbers_are_little_endian),
        cmocka_unit_test(runs_of_bytes_stay_inside),
        cmocka_unit_test(an_overrun_outlasts_later_good_reads),
    };
    return cmocka_run_group_tests_name("reader", tests, NULL, NULL);
}
