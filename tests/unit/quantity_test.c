#include "cli/quantity.h"

#include "tests/unit/check.h"

#define REFUSED 0
#define SECOND UINT64_C(1000000000)

struct row {
    const char *text;
    uint64_t number;
};

static void check_rows(bool (*parse)(const char *, uint64_t *), const struct row *rows,
                       size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        uint64_t number = 0;
        bool accepted = parse(row->text, &number);
        CHECK(accepted == (row->number != REFUSED), "'%s' was %s", row->text,
              accepted ? "accepted" : "refused");
        if (accepted)
            CHECK_NUMBER(row->text, number, row->number);
    }
}

static void counts(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"1", 1},
        {"010", 10},
        {"9223372036854775807", INT64_MAX},
        {"9223372036854775808", REFUSED},
        {"18446744073709551617", REFUSED}, /* wraps to 1 */
        {"0", REFUSED},
        {"", REFUSED},
        {"-1", REFUSED},
        {" 1", REFUSED},
        {"1 ", REFUSED},
        {"1.5", REFUSED},
        {"0x10", REFUSED},
    };
    check_rows(quantity_parse_count, rows, ARRAY_LENGTH(rows));
}

static void sizes(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"100", 100},
        {"4k", 4096},
        {"4K", 4096},
        {"3m", 3 << 20},
        {"3M", 3 << 20},
        {"5g", UINT64_C(5) << 30},
        {"5G", UINT64_C(5) << 30},
        {"17179869185G", REFUSED}, /* wraps to 1G */
        {"0K", REFUSED},
        {"K", REFUSED},
        {"4KK", REFUSED},
        {"4 K", REFUSED},
    };
    check_rows(quantity_parse_size, rows, ARRAY_LENGTH(rows));
}

static void durations(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"7ns", 7},
        {"7us", 7000},
        {"7ms", 7000000},
        {"7s", 7 * SECOND},
        {"7", 7 * SECOND},
        {"2m", 120 * SECOND},
        {"2h", 7200 * SECOND},
        {"1.5s", SECOND * 3 / 2},
        {".25", SECOND / 4},
        {"0.5h", 1800 * SECOND},
        {"0.000000001s", 1},
        {"0.5ns", REFUSED},
        {"0s", REFUSED},
        {"9223372037s", REFUSED},  /* past INT64_MAX */
        {"18446744074s", REFUSED}, /* wraps to 0.29 s */
        {"-1s", REFUSED},
        {"s", REFUSED},
        {".", REFUSED},
        {"1.2.3", REFUSED},
        {"1e3", REFUSED},
        {"10sec", REFUSED},
    };
    check_rows(quantity_parse_duration, rows, ARRAY_LENGTH(rows));
}

/* Scripts get such numbers from `date +%s.%N` and from bc. */
static void durations_with_many_decimals(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"20.123456789", 20123456789},
        {"1.50000000000000000000s", SECOND * 3 / 2},
        {"0.2500000000h", 900 * SECOND},
    };
    check_rows(quantity_parse_duration, rows, ARRAY_LENGTH(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts),
        cmocka_unit_test(sizes),
        cmocka_unit_test(durations),
        cmocka_unit_test(durations_with_many_decimals),
    };
    return cmocka_run_group_tests_name("quantity", tests, NULL, NULL);
}
