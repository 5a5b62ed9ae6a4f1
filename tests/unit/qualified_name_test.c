#include "resolve/qualified_name.h"

#include "base/demangle.h"
#include "tests/unit/check.h"

static void a_name_matches_what_it_spells_and_nothing_else(void **state)
{
    static const struct {
        const char *wanted;
        const char *name;
        bool matches;
    } rows[] = {
        {"C::f", "ns::C::f(int)", true},
        {"C::f", "ns::BigC::f(int)", false},
        {"ns::f", "ns::C::f(int)", false},
        {"::f", "(anonymous namespace)::f()", true},
        {"::f", "ns::f()", false},
        {"f(void)", "f()", true},
        {"f()", "f(int)", false},
        {"f(int)", "f(int, int)", false},
        {"f(int)", "f(unsigned int)", false},
        {"f(unsigned)", "f(unsigned int)", true},
        {"f(long)", "f(long long)", false},
        {"f(char)", "f(signed char)", false},
        {"f(const char*)", "f(char const*)", true},
        {"f(char*)", "f(char const*)", false},
        {"f(char *const *)", "f(char const**)", false},
        {"f(T&)", "f(ns::T&&)", false},
        {"f(const vector<int>&)", "f(std::vector<int, std::allocator<int> > const&)", true},
        {"C::f()", "C::f() const", true},
        {"C::f() const", "C::f()", false},
        {"f<3>", "f<3ul>()", true},
        {"f<3>", "f<30ul>()", false},
        {"operator<", "operator< <int>(A, A)", true},
        {"operator<", "operator<<(A, A)", false},
        {"C::operator std::string", "C::operator std::string() const", true},
        {"std::string::append", "std::__cxx11::basic_string<char, A, B>::append(char)", true},
        {"std::string::append", "std::__cxx11::basic_string<wchar_t, A, B>::append(char)", false},
        {"T::fmt", "<app::T as core::fmt::Debug>::fmt", true},
        {"T::fmt", "<&app::T as core::fmt::Debug>::fmt", false},
        {"<T as Display>::fmt", "<app::T as core::fmt::Debug>::fmt", false},
        {"<T as Debug>::fmt", "app::other::<impl core::fmt::Debug for app::T>::fmt", true},
        {"f::{{closure}}", "app::f::{closure#1}", true},
        {"f::{closure#0}", "app::f::{closure#1}", false},
        {"f", "app::f::{{closure}}", false},
        {"f", "<<<((({{{::::", false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct qualified_name wanted = qualified_name_parse(*state, rows[i].wanted);
        struct qualified_name name = qualified_name_parse(*state, rows[i].name);
        CHECK(qualified_name_matches(*state, &wanted, &name) == rows[i].matches, "%s and %s",
              rows[i].wanted, rows[i].name);
    }
}

/* Each parameter is a pair of the one before, so the name doubles 30 times. */
static void a_symbol_that_stands_for_gigabytes_is_left_as_it_is(void **state)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *symbol = "_Z1f1PIiiE";
    for (size_t i = 0; i < 30; i++) {
        symbol = arena_printf(*state, "%sS_IS%c_S%c_E", symbol, digits[i], digits[i]);
        if (i == 0)
            CHECK_TEXT(symbol, demangle(*state, symbol, true),
                       "f(P<int, int>, P<P<int, int>, P<int, int> >)");
    }
    CHECK_TEXT("shown", demangle_for_display(*state, symbol, true), symbol);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_name_matches_what_it_spells_and_nothing_else),
        ARENA_TEST(a_symbol_that_stands_for_gigabytes_is_left_as_it_is),
    };
    return cmocka_run_group_tests_name("qualified_name", tests, NULL, NULL);
}
