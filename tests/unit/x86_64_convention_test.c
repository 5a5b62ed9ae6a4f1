/* Parameter passing, against section 3.2.3 of the System V x86-64 ABI. */
#include "arch/x86_64.h"

#include "tests/unit/check.h"
#include "tests/unit/convention.h"

static void scalars_fill_their_registers_and_then_the_stack(void **state)
{
    static const struct convention_row rows[] = {
        {"void", "int int int int int int char int", "di si dx cx r8 r9 +0 +8"},
        {"void", "double int double int", "f0 di f1 si"},
        {"void", "double double double double double double double double double int",
         "f0 f1 f2 f3 f4 f5 f6 f7 +0 di"},
        {"void", "int int128 int", "di si,dx cx"},
        {"void", "long_double int long_double", "+0 di +16"},
        {"void", "int int int int int int int long_double int", "di si dx cx r8 r9 +0 +16 +32"},
    };
    convention_check(*state, &arch_x86_64, rows, ARRAY_LENGTH(rows));
}

static void structs_are_classified_by_eightbyte(void **state)
{
    static const struct convention_row rows[] = {
        {"void", "{long,long} int", "di,si dx"},
        {"void", "{double,long} int double", "f0,di si f1"},
        {"void", "{int,float} {long|double}", "di si"},
        {"void", "{float[3]} double", "f0,f1 f2"},
        {"void", "{} int", "- di"},
        {"void", "{long[3]} int {long[3]}", "+0 di +24"},
        {"void", "{char[65]} {char[65]}", "+0 +72"},
        {"void", "{packed:char,int} int", "+0 di"},
        /* The ABI's own example, without its vectors. */
        {"void", "int int {int,int,double} int int long_double double double int int int",
         "di si dx,f0 cx r8 +0 f1 f2 r9 +16 +24"},
    };
    convention_check(*state, &arch_x86_64, rows, ARRAY_LENGTH(rows));
}

static void a_struct_that_does_not_fit_takes_no_register(void **state)
{
    static const struct convention_row rows[] = {
        {"void", "int int int int int {long,long} int int", "di si dx cx r8 +0 r9 +16"},
        {"void", "int int int int int int {double,long} double", "di si dx cx r8 r9 +0 f0"},
    };
    convention_check(*state, &arch_x86_64, rows, ARRAY_LENGTH(rows));
}

static void only_a_result_in_memory_takes_the_first_register(void **state)
{
    static const struct convention_row rows[] = {
        {"{long[3]}", "int double", "si f0"}, {"{packed:char,int}", "int", "si"},
        {"{long,long}", "int", "di"},         {"int128", "int", "di"},
        {"double", "double", "f0"},           {"long_double", "int", "di"},
    };
    convention_check(*state, &arch_x86_64, rows, ARRAY_LENGTH(rows));
}

static void nothing_is_guessed_after_a_doubt(void **state)
{
    static const struct convention_row rows[] = {
        {"unknown", "int double", "? ?"},
        {"void", "int unknown int", "di ? ?"},
        {"void", "int {damaged} int", "di ? ?"},
        /* Compilers disagree about an __int128 that finds one register left. */
        {"void", "int int int int int int128 int", "di si dx cx r8 ? ?"},
    };
    convention_check(*state, &arch_x86_64, rows, ARRAY_LENGTH(rows));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(scalars_fill_their_registers_and_then_the_stack),
        ARENA_TEST(structs_are_classified_by_eightbyte),
        ARENA_TEST(a_struct_that_does_not_fit_takes_no_register),
        ARENA_TEST(only_a_result_in_memory_takes_the_first_register),
        ARENA_TEST(nothing_is_guessed_after_a_doubt),
    };
    return cmocka_run_group_tests_name("x86_64_convention", tests, NULL, NULL);
}
