/* Parameter passing, against the function calling sequence of the ELFv2 ABI. */
#include "arch/ppc64le.h"

#include "base/attributes.h"
#include "tests/unit/check.h"
#include "tests/unit/convention.h"

static void each_parameter_takes_the_next_words(void **state)
{
    static const struct convention_row rows[] = {
        {"void", "char int double int", "gpr3 gpr4 f1 gpr6"},
        {"void", "{long[3]} {} {double,long} int", "gpr3,gpr4,gpr5 - gpr6,gpr7 gpr8"},
        {"void", "int128 {long[3]} {long[3]} char int",
         "gpr3,gpr4 gpr5,gpr6,gpr7 gpr8,gpr9,gpr10 +96 +104"},
        {"void", "{long[3]} {long[3]} {long[3]} int",
         "gpr3,gpr4,gpr5 gpr6,gpr7,gpr8 gpr9,gpr10,+96 +104"},
        {"void", "{float[3]} int {float,double} int", "f1,f2 gpr5 gpr6,gpr7 gpr8"},
        {"void", "{float|float[2]} double", "f1 f3"},
        /* A float still finds a register when the words for integers have run out. */
        {"void", "{double[4]} {double[4]} double int", "f1,f2,f3,f4 f5,f6,f7,f8 f9 +104"},
        {"{long[3]}", "int", "gpr4"},
        {"{long,long}", "int", "gpr3"},
        {"{double[4]}", "int", "gpr3"},
    };
    convention_check(*state, &arch_ppc64le, rows, ARRAY_LENGTH(rows));
}

static void nothing_is_guessed_after_a_doubt(void **state)
{
    static const struct convention_row rows[] = {
        {"unknown", "int", "?"},
        {"void", "int long_double int", "gpr3 ? ?"},
        {"void", "int {aligned:long,long} int", "gpr3 ? ?"},
        /* The third gets only three float registers, but its words are known. */
        {"void", "{float[5]} {float[5]} {float[5]} double", "f1,f2,f3 f6,f7,f8 ? +104"},
    };
    convention_check(*state, &arch_ppc64le, rows, ARRAY_LENGTH(rows));
}

static void a_result_of_two_words_is_in_registers(void **state)
{
    convention_check_result(*state, &arch_ppc64le, "int", "gpr3");
    convention_check_result(*state, &arch_ppc64le, "{double,long}", "gpr3,gpr4");
    convention_check_result(*state, &arch_ppc64le, "double", "f1");
    convention_check_result(*state, &arch_ppc64le, "{long[3]}", "?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_parameter_takes_the_next_words),
        ARENA_TEST(nothing_is_guessed_after_a_doubt),
        ARENA_TEST(a_result_of_two_words_is_in_registers),
    };
    return cmocka_run_group_tests_name("ppc64le_convention", tests, NULL, NULL);
}
