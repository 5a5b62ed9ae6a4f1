/* Parameter passing, against the rules of AAPCS64's "Parameter passing" and "Result return". */
#include "arch/arm64.h"

#include "base/attributes.h"
#include "tests/unit/check.h"
#include "tests/unit/convention.h"

#define SEVEN "int int int int int int int "
#define X0_TO_X6 "x0 x1 x2 x3 x4 x5 x6 "

static void parameters_are_placed_as_the_standard_says(void **state)
{
    static const struct convention_row rows[] = {
        {"void", SEVEN "int char int", X0_TO_X6 "x7 +0 +8"},
        {"void", "double int long_double int", "f0 x0 f1 x1"},
        {"void", "{} int {long,long} {double,long} {packed:char,int}", "- x0 x1,x2 x3,x4 x5"},
        /* What is aligned to 16 starts at an even register. */
        {"void", "int int128 int", "x0 x2,x3 x4"},
        {"void", SEVEN "int128 int int128", X0_TO_X6 "+0 +16 +32"},
        /* A register that was too little is not used later. */
        {"void", SEVEN "{long,long} int", X0_TO_X6 "+0 +16"},
        {"void", "{double[4]} {float[3]} {float[3]} double int", "f0,f1,f2,f3 f4,f5,f6 +0 +16 x0"},
        /* Only up to four floats of one kind are homogeneous. */
        {"void", "{float|float[2]} {float,double} {long|double} {float[5]}", "f0,f1 x0,x1 x2 *x3"},
        {"void", SEVEN "{long[3]} {char[65]} int", X0_TO_X6 "*x7 *+0 +8"},
        /* A result's address is in x8. */
        {"{long[3]}", "int", "x0"},
        {"unknown", "int", "x0"},
    };
    convention_check(*state, &arch_arm64, rows, ARRAY_LENGTH(rows));
}

static void nothing_is_guessed_after_a_doubt(void **state)
{
    static const struct convention_row rows[] = {
        {"void", "int unknown int", "x0 ? ?"},
        /* The alignment counts if it is a member's, and not if it is the struct's own. */
        {"void", "int {aligned:long,long} int", "x0 ? ?"},
        {"void", "{aligned:long,long} int", "x0,x1 x2"},
    };
    convention_check(*state, &arch_arm64, rows, ARRAY_LENGTH(rows));
}

static void a_result_is_where_a_first_parameter_would_be(void **state)
{
    static const char *const rows[][2] = {
        {"int", "x0"},         {"int128", "x0,x1"}, {"{double,long}", "x0,x1"},
        {"long_double", "f0"}, {"{long[3]}", "?"},  {"{float[3]}", "f0,f1,f2"},
        {"unknown", "?"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        convention_check_result(*state, &arch_arm64, rows[i][0], rows[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(parameters_are_placed_as_the_standard_says),
        ARENA_TEST(nothing_is_guessed_after_a_doubt),
        ARENA_TEST(a_result_is_where_a_first_parameter_would_be),
    };
    return cmocka_run_group_tests_name("arm64_convention", tests, NULL, NULL);
}
