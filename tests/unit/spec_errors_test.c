/* Probes that are refused: what the message says, and where its caret is. */
#include "spec/spec.h"

#include "tests/unit/check.h"

/* The probe is the first three parts end to end. */
struct row {
    const char *before;
    const char *underlined;
    const char *after;
    const char *message;
    const char *hint;
};

static void check_rows(struct arena *arena, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        const char *text = arena_printf(arena, "%s%s%s", row->before, row->underlined, row->after);
        /* An error has to outlive the arena of the probe that it is about. */
        struct arena probe_arena = {0};
        struct error *error = spec_parse(&probe_arena, text, &(struct probe_spec){0});
        arena_deinit(&probe_arena);
        CHECK(error, "%s: accepted", text);
        CHECK_TEXT(text, error->span.text, text);
        CHECK_NUMBER(text, error->span.start, strlen(row->before));
        CHECK_NUMBER(text, error->span.length, strlen(row->underlined));
        CHECK_ERROR(text, error, ERROR_USAGE, row->message, row->hint);
    }
}

static void malformed_points(void **state)
{
    static const struct row rows[] = {
        {"", "", "", "expected the name of a function", NULL},
        {" \t", "", "", "expected the name of a function", NULL},
        {"e=", "", "", "expected the name of a function", NULL},
        {"e=", " ", "f", "expected the name of a function", NULL},
        {"", "=", "f", "expected the name of a function", NULL},
        {"\"f a", "", "", "expected a closing '\"'", NULL},
        {"\"f\\", "", "", "expected a closing '\"'", NULL},
        {"f\\", "", "", "expected a character after '\\'", NULL},
        {"f", "(", "a)", "expected a space after the name", "spaces separate"},
        {"f", ",", "g", "expected a space after the name", NULL},
        {"\"f\"", "g", "", "expected a space after the name", NULL},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static void malformed_arguments(void **state)
{
    static const struct row rows[] = {
        {"f a->", "", "", "member after '->'", NULL},
        {"f a->", " ", "b", "member after '->'", NULL},
        {"f a.", "1", "", "member after '.'", NULL},
        {"f a[1", "", "", "expected ']'", NULL},
        {"f a[1 ", "2", "]", "expected ']'", NULL},
        {"f (a", "]", "", "expected ')'", NULL},
        {"f a[", "]", "", "expected the name of a parameter", NULL},
        {"f *", "", "", "expected the name of a parameter", NULL},
        {"f n=", "", "", "expected the name of a parameter", NULL},
        {"f a ", "-", ">b", "expected the name of a parameter", NULL},
        {"f a", ",", "b", "expected a space before the next value", NULL},
        {"f a", ")", "", "expected a space before the next value", NULL},
        {"f a:u8", ":", "u8", "expected a space before the next value", NULL},
        {"f a[", "12ab", "]", "expected a number", NULL},
        {"f a[", "08", "]", "expected a number", NULL},
        {"f a[", "0x", "]", "expected a number", NULL},
        {"f a[", "9223372036854775808", "]", "does not fit", NULL},
        {"f a:", "", "", "expected a type", NULL},
        {"f a:", "8", "", "expected a type", NULL},
        {"f a:", "strng", " b", "no type 'strng'", "did you mean 'string'?"},
        {"f n=a ", "n", "=b", "two values are named 'n'", "its own name"},
        {"f ", "$params", "->a", "$params stands alone", NULL},
        {"f all=", "$params", "", "$params stands alone", NULL},
        {"f ", "$parms", "", "no built-in variable '$parms'", "did you mean '$params'?"},
        {"\xef\xbb\xbf\tf\tgröße:", "int", "\r\n", "no type 'int'", "u32"},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static void habits_from_bpftrace(void **state)
{
    static const struct row rows[] = {
        {"", "1234", "", "not a process id", "/proc/1234/exe"},
        {"", "12,34", "", "not a process id", "/proc/12/exe"},
        {"", "kprobe", ":vfs_read", "bpftrace's syntax", "-p 'vfs_read"},
        {"", "k", ":vfs_read { }", "bpftrace's syntax", NULL},
        {"", "uprobe", ":/bin/sh:main", "bpftrace's syntax", "-x "},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static void syntax_that_is_not_supported(void **state)
{
    static const struct row rows[] = {
        {"f", "%return", " a", "does not support return probes", NULL},
        {"f", ":12", "", "does not support probes on source lines", NULL},
        {"parse.c", ":88", " a", "does not support probes on source lines", NULL},
        {"f", ";a=*", "", "does not support probes on source lines", NULL},
        {"f", "+8", "", "does not support offsets", NULL},
        {"f", "@a.c", "", "does not support @FILE", NULL},
        {"", "0x4010", " a", "does not support probes on addresses", NULL},
        {"", "%libc:setjmp", "", "does not support tracepoints", NULL},
        {"vfs_", "*", "", "does not support patterns", NULL},
        {"", "{a,b}", "", "does not support patterns", NULL},
        {"f a ", "if", " a > 1", "does not support filters", NULL},
        {"f ", "=>", " count()", "does not support aggregation", NULL},
        {"f a", "+1", " b", "does not support arithmetic", NULL},
        {"f a[i", "*2]", "", "does not support arithmetic", NULL},
        {"f ", "%di", "", "does not support tracefs operands", NULL},
        {"f ", "+8(%si)", "", "does not support tracefs operands", NULL},
        {"f ", "@jiffies", "", "does not support tracefs operands", NULL},
        {"f a:string", "(8)", "", "does not support a length", NULL},
        {"f a:u8", "[4]", "", "does not support a length", NULL},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static struct error *parse_nested(struct arena *arena, const char *const around[2], int depth)
{
    const char *text = "a";
    for (int i = 0; i < depth; i++)
        text = arena_printf(arena, "%s%s%s", around[0], text, around[1]);
    /* Twice, since the limit is on each expression. */
    return spec_parse(arena, arena_printf(arena, "f %s %s", text, text), &(struct probe_spec){0});
}

static void every_kind_of_nesting_is_bounded(void **state)
{
    static const char *const rows[][2] = {{"*", ""},   {"&", ""},   {"(", ")"}, {"", ".b"},
                                          {"", "->b"}, {"", "[0]"}, {"a[", "]"}};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const char *row = arena_printf(*state, "%sa%s", rows[i][0], rows[i][1]);
        CHECK_SUCCESS(row, parse_nested(*state, rows[i], SPEC_DEEPEST_EXPRESSION));
        CHECK_ERROR(row, parse_nested(*state, rows[i], SPEC_DEEPEST_EXPRESSION + 1), ERROR_USAGE,
                    "too long", NULL);
    }
}

static void the_length_of_a_probe_is_bounded(void **state)
{
    struct probe_spec probe;
    const char *text = arena_printf(*state, "%*s", SPEC_LONGEST_PROBE + 1, "f");
    CHECK_SUCCESS("at the limit", spec_parse(*state, text + 1, &probe));
    CHECK_ERROR("past it", spec_parse(*state, text, &probe), ERROR_USAGE, "the limit is", "split");
}

static void the_caret_stays_inside_a_probe_that_is_cut_anywhere(void **state)
{
    static const char whole[] = "g:e=\"a\\\"b\" n=*(p->q[ -0x1f ]).r@user:string $params &s:x8";
    for (size_t length = 0; length < sizeof whole; length++) {
        const char *text = arena_strndup(*state, whole, length);
        struct error *error = spec_parse(*state, text, &(struct probe_spec){0});
        CHECK(!error || error->span.start + error->span.length <= length, "%s: caret outside",
              text);
        CHECK(!error || length < strlen(whole), "the whole probe is refused");
        error_destroy(error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(malformed_points),
        ARENA_TEST(malformed_arguments),
        ARENA_TEST(habits_from_bpftrace),
        ARENA_TEST(syntax_that_is_not_supported),
        ARENA_TEST(every_kind_of_nesting_is_bounded),
        ARENA_TEST(the_length_of_a_probe_is_bounded),
        ARENA_TEST(the_caret_stays_inside_a_probe_that_is_cut_anywhere),
    };
    return cmocka_run_group_tests_name("spec_errors", tests, NULL, NULL);
}
