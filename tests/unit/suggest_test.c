#include "base/suggest.h"

#include "tests/unit/check.h"

static void the_closest_name_is_suggested(void **state)
{
    (void)state;
    static const struct {
        const char *typed;
        const char *offered[4];
        const char *best;
    } rows[] = {
        {"cnt", {"file", "buf", "count", "pos"}, "count"},
        {"countt", {"count"}, "count"},
        {"coumt", {"count"}, "count"},
        {"bfu", {"buf"}, "buf"},
        {"FILENAME", {"filename"}, "filename"},
        {"vfs_rea", {"vfs_readv", "vfs_read", "vfs_ready"}, "vfs_read"},
        {"len3", {"len1", "len2"}, "len1"},
        {"count", {"count"}, NULL},
        {"a", {"b"}, NULL},
        {"", {"fd"}, NULL},
        {"path", {"file", "buf", "count"}, NULL},
        {"a_long_function_name", {"a_long_function_xxxx"}, NULL},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct suggestion suggestion = suggestion_for(rows[i].typed);
        for (size_t j = 0; j < ARRAY_LENGTH(rows[i].offered) && rows[i].offered[j]; j++) {
            bool would_take = suggestion_would_take(&suggestion, rows[i].offered[j]);
            suggestion_offer(&suggestion, rows[i].offered[j]);
            CHECK_NUMBER(rows[i].typed, suggestion.best == rows[i].offered[j], would_take);
        }
        CHECK_TEXT(rows[i].typed, suggestion.best, rows[i].best);
    }
}

static void very_long_names_get_no_suggestion(void **state)
{
    for (int length = 120; length < 140; length++) {
        struct suggestion suggestion = suggestion_for(arena_printf(*state, "%0*d", length, 1));
        assert_int_equal(
            suggestion_would_take(&suggestion, arena_printf(*state, "%0*d", length, 2)),
            length < 128);
    }
}

static const char *hint_for(struct arena *arena, const char *typed, struct strings names)
{
    struct error *error =
        suggest_among(error_create(ERROR_NOT_FOUND, "no variable"), typed, "Readable here", &names);
    assert_int_equal(error->hints.count, 1);
    const char *hint = arena_strdup(arena, error->hints.items[0]);
    error_destroy(error);
    return hint;
}

static void the_hint_lists_the_names(void **state)
{
    struct strings names = {(const char *[]){"file", "buf", "count", "pos"}, 4};
    assert_string_equal(hint_for(*state, "cnt", names),
                        "did you mean 'count'? Readable here: file, buf, count, pos");
    assert_string_equal(hint_for(*state, "zzz", names), "Readable here: file, buf, count, pos");
    assert_string_equal(hint_for(*state, "cnt", (struct strings){0}), "Readable here: none");
}

static void a_name_past_the_end_of_the_list_is_still_suggested(void **state)
{
    struct strings names = {0};
    for (int i = 1; i < 100; i++)
        strings_add(&names, *state, arena_printf(*state, "v%d", i));
    strings_add(&names, *state, "count");
    const char *hint = hint_for(*state, "cnt", names);
    assert_non_null(strstr(hint, "did you mean 'count'?"));
    assert_non_null(strstr(hint, "v24 and 76 more"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_closest_name_is_suggested),
        ARENA_TEST(very_long_names_get_no_suggestion),
        ARENA_TEST(the_hint_lists_the_names),
        ARENA_TEST(a_name_past_the_end_of_the_list_is_still_suggested),
    };
    return cmocka_run_group_tests_name("suggest", tests, NULL, NULL);
}
