/* The automaton of a pattern, against the C library's fnmatch. */
#include "plan/glob.h"

#include <fnmatch.h>

#include "tests/unit/check.h"
#include "tests/unit/random.h"

static bool glob_matches(const char *pattern, const char *text)
{
    CLEANUP(buffer_deinit) struct buffer prefix = {0};
    struct glob glob = {0};
    union glob_use use = {0};
    CHECK_TEXT(pattern, glob_compile(glob_take_prefix(pattern, &prefix), &glob, &use), NULL);
    if (strncmp(text, buffer_text(&prefix), prefix.length) != 0)
        return false;
    text += prefix.length;
    uint64_t states = UINT64_C(1) << use.first_state;
    for (size_t i = 0; i <= strlen(text) && i < use.longest_text; i++)
        states = glob_step(&glob, states, (uint8_t)text[i]);
    return states & GLOB_MATCHED;
}

static void add_pieces(struct buffer *out, uint64_t *seed, const char *const *pieces, size_t count)
{
    for (uint64_t left = random_next(seed) % 7; left; left--)
        buffer_add_text(out, pieces[random_next(seed) % count]);
}

static void random_patterns_match_as_fnmatch_says(void **state)
{
    (void)state;
    static const char *const steps[] = {"a",    "b",    "*",     "*",   "?",
                                        "[ab]", "[!a]", "[a-c]", "\\*", "[]/]"};
    static const char *const letters[] = {"a", "a", "b", "c", "*", "/"};
    uint64_t seed = 1;
    size_t matches = 0;
    for (int i = 0; i < 20000; i++) {
        CLEANUP(buffer_deinit) struct buffer pattern = {0};
        CLEANUP(buffer_deinit) struct buffer text = {0};
        add_pieces(&pattern, &seed, steps, ARRAY_LENGTH(steps));
        add_pieces(&text, &seed, letters, ARRAY_LENGTH(letters));
        bool expected = fnmatch(buffer_text(&pattern), buffer_text(&text), 0) == 0;
        CHECK(glob_matches(buffer_text(&pattern), buffer_text(&text)) == expected, "'%s' ~ '%s'",
              buffer_text(&text), buffer_text(&pattern));
        matches += expected;
    }
    assert_in_range(matches, 1000, 19000);
}

static void the_longest_pattern_works_and_one_more_step_is_refused(void **state)
{
    (void)state;
    CLEANUP(buffer_deinit) struct buffer pattern = {0};
    buffer_repeat(&pattern, '?', GLOB_MOST_STEPS);
    assert_true(glob_matches(buffer_text(&pattern), buffer_text(&pattern)));
    assert_false(glob_matches(buffer_text(&pattern), buffer_text(&pattern) + 1));
    buffer_add_char(&pattern, '?');
    assert_non_null(glob_compile(buffer_text(&pattern), &(struct glob){0}, &(union glob_use){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_patterns_match_as_fnmatch_says),
        cmocka_unit_test(the_longest_pattern_works_and_one_more_step_is_refused),
    };
    return cmocka_run_group_tests_name("glob", tests, NULL, NULL);
}
