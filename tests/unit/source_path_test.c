/* Which typed paths name a file of the DWARF. */
#include "resolve/source_path.h"

#include "tests/unit/check.h"

static void a_path_matches_by_whole_components(void **state)
{
    static const struct {
        const char *typed;
        const char *path;
        bool matches;
    } rows[] = {
        {"open.c", "/src/fs/open.c", true},
        {"fs/open.c", "/src/fs/open.c", true},
        {"pen.c", "/src/fs/open.c", false},
        {"s/open.c", "/src/fs/open.c", false},
        {"./fs//open.c", "/src/fs/open.c", true},
        {"../mm/../fs/open.c", "/src/fs/open.c", true},
        {"/src/fs/open.c", "/src/fs/open.c", true},
        {"/fs/open.c", "/src/fs/open.c", false},
        {"/home/me/linux/fs/open.c", "fs/open.c", true},
        {"fs/*.c", "/src/fs/open.c", true},
        {"mm/*.c", "/src/fs/open.c", false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        CHECK_NUMBER(rows[i].typed,
                     source_path_matches(pattern_from(*state, rows[i].typed), rows[i].path),
                     rows[i].matches);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(a_path_matches_by_whole_components)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
