#include "cli/filter.h"

#include "tests/unit/check.h"

static const char *accepted(struct arena *arena, const struct filter *filter)
{
    static const char *const names[] = {"read", "readv", "write", "_exit", "a|b"};
    const char *text = "";
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        if (filter_accepts(filter, names[i]))
            text = arena_printf(arena, "%s%s%s", text, *text ? " " : "", names[i]);
    }
    return text;
}

static void rules_choose_names(void **state)
{
    static const char *const rows[][2] = {
        {"read", "read"},
        {"read*", "read readv"},
        {"?????", "readv write _exit"},
        {"[rw]*e", "write"},
        {"[!r_a]*", "write"},
        {"!_*", "read readv write a|b"},
        {"!!read", "read"},
        {"read*&!*v", "read"},
        {" read | write ", "read write"},
        {"write | read* & *v", "readv write"},
        {"(write | read*) & *v", "readv"},
        {"!read* & *e*", "write _exit"},
        {"!(read* & *v) & r*", "read"},
        {"a\\|b", "a|b"},
        {"nothing", ""},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const struct filter *filter = NULL;
        CHECK_SUCCESS(rows[i][0], filter_widen(&filter, *state, rows[i][0]));
        CHECK_TEXT(rows[i][0], accepted(*state, filter), rows[i][1]);
    }
}

static void a_second_filter_adds_names(void **state)
{
    const struct filter *filter = NULL;
    CHECK_SUCCESS("first", filter_widen(&filter, *state, "read* & *v"));
    CHECK_SUCCESS("second", filter_widen(&filter, *state, "write"));
    CHECK_TEXT("both", accepted(*state, filter), "readv write");
}

static void mistakes_say_what_was_expected(void **state)
{
    static const char *const rows[][2] = {
        {"", "a name or a glob"},  {"a &", "a name or a glob"}, {"a && b", "a name or a glob"},
        {"!", "a name or a glob"}, {"()", "a name or a glob"},  {"(a", "')'"},
        {"a)", "'&' or '|'"},      {"a b", "'&' or '|'"},       {"a !b", "'&' or '|'"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_ERROR(rows[i][0], filter_widen(&(const struct filter *){NULL}, *state, rows[i][0]),
                    ERROR_USAGE, rows[i][1], "parentheses");
}

static void nesting_cannot_exhaust_the_stack(void **state)
{
    char *text = memset(arena_alloc(*state, 100001), '(', 100000);
    const struct filter *filter = NULL;
    CHECK_ERROR("too long", filter_widen(&filter, *state, text), ERROR_USAGE, "4096 bytes", NULL);
    text[4096] = '\0';
    CHECK_ERROR("longest", filter_widen(&filter, *state, text), ERROR_USAGE, "a name", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(rules_choose_names),
        ARENA_TEST(a_second_filter_adds_names),
        ARENA_TEST(mistakes_say_what_was_expected),
        ARENA_TEST(nesting_cannot_exhaust_the_stack),
    };
    return cmocka_run_group_tests_name("filter", tests, NULL, NULL);
}
