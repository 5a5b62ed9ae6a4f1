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
        {"f", "(", "a b", "expected a space after the name", "spaces separate"},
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
        {"f a->", "1", "", "member after '->'", NULL},
        {"f a[1", "", "", "expected ']'", NULL},
        {"f a[1 ", "2", "]", "expected ']'", NULL},
        {"f (a", "]", "", "expected ')'", NULL},
        {"f a[", "]", "", "expected a value", NULL},
        {"f *", "", "", "expected a value", NULL},
        {"f n=", "", "", "expected a value", NULL},
        {"f a -", ">", "b", "expected a value", NULL},
        {"f a", ",", "b", "expected a space before the next value", NULL},
        {"f a", ")", "", "expected a space before the next value", NULL},
        {"f a:u8", ":", "u8", "expected a space before the next value", NULL},
        {"f a[", "12ab", "]", "expected a number", NULL},
        {"f a[", "08", "]", "expected a number", NULL},
        {"f a[", "0x", "]", "expected a number", NULL},
        {"f a[", "18446744073709551616", "]", "does not fit", NULL},
        {"f ", "20000000000G", "", "does not fit", NULL},
        {"f ", "1.5s", "", "expected a number", "1500ms"},
        {"f ", "10m", "", "expected a number", NULL},
        {"f ", "'ab'", "", "expected one byte", "double quotes"},
        {"f \"a b", "", "", "expected a closing quote", NULL},
        {"f '", "\\", "q'", "expected an escape", NULL},
        {"f a +", " ", "b", "expected a value", "(a + b)"},
        {"f a ", "=", "= 1", "expected a value", "a space ends"},
        {"f a?b", "", "", "the ':' that goes with '?'", NULL},
        {"f (", "flags & 3 == 1", ")", "needs parentheses", "(a & b) == c"},
        {"f ", "a<1|b", "", "needs parentheses", "'a<1' in parentheses"},
        {"f (", "short long", ")a", "is not a type", NULL},
        {"f (struct s ", "a", ")", "expected '*' or ')'", NULL},
        {"f (int)", "", "", "expected a value", NULL},
        {"f ", "$arg0", "", "$arg1 to", NULL},
        {"f ", "$stack99999999999999999999", "", "$stack0 to", NULL},
        {"f @", "+", "8", "a symbol or an address", NULL},
        {"f +8(%si", "", "", "expected ')'", NULL},
        {"f a:", "b9@0/8", "", "not inside a container", "b2@4/32"},
        {"f a:", "b1@0/12", "", "not inside a container", NULL},
        {"f a:b1", "/", "8", "expected '@'", NULL},
        {"f a:u8[", "65", "]", "from 1 to 64", "bytes(LEN)"},
        {"f a:u8[", "n", "]", "from 1 to 64", NULL},
        {"f a:u8", "(", "4)", "expected a space", NULL},
        {"f a:string(", ")", "", "expected a value", NULL},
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
        {"", "1234", "", "not a process id", "--pid 1234 -p"},
        {"", "12,34", "", "not a process id", "--pid 12,34 -p"},
        {"", "kprobe", ":vfs_read", "bpftrace's syntax", "-p 'vfs_read"},
        {"", "k", ":vfs_read { }", "bpftrace's syntax", NULL},
        {"", "uprobe", ":/bin/sh:main", "bpftrace's syntax", "-x "},
        {"", "tracepoint", ":sched:sched_switch", "bpftrace's syntax", "%sched:sched_switch"},
        {"sched:", "s", "ched_switch", "expected a line number", "%sched:sched_switch"},
        {"%", "", "", "expected GROUP:NAME", NULL},
        {"%", "sched_switch", "", "is written %GROUP:NAME", "'%*:sched_switch'"},
        {"%", "sched:", "", "is written %GROUP:NAME", NULL},
        {"%", "{a:b,:c}", "", "is written %GROUP:NAME", NULL},
        {"%", "a:b:3", "", "is written %GROUP:NAME", NULL},
        {"%a:b", "+", "4", "expected a space after the tracepoint", NULL},
        {"%", "sched:sched_switch", "%return", "a tracepoint has no return", NULL},
        {"%", "syscalls:sys_enter_read", "%return", "a tracepoint has no return", "plain name"},
    };
    check_rows(*state, rows, ARRAY_LENGTH(rows));
}

static void syntax_that_is_not_supported(void **state)
{
    static const struct row rows[] = {
        {"f+4", "%return", " a", "%return follows the name of a function", NULL},
        {"f if a ", "=", " 1", "unexpected '='", "compare with =="},
        {"f => ", "cuont", "()", "no action 'cuont'", "did you mean 'count'"},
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
    static const char *const rows[][2] = {
        {"*", ""},     {"&", ""},    {"(", ")"},       {"", ".b"},   {"", "->b"},
        {"", "[0]"},   {"a[", "]"},  {"", "+1"},       {"a?b:", ""}, {"a?", ":b"},
        {"(int)", ""}, {"+0(", ")"}, {"a:bytes(", ")"}};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const char *row = arena_printf(*state, "%sa%s", rows[i][0], rows[i][1]);
        CHECK_SUCCESS(row, parse_nested(*state, rows[i], EXPR_MOST_OPERATORS));
        CHECK_ERROR(row, parse_nested(*state, rows[i], EXPR_MOST_OPERATORS + 1), ERROR_USAGE,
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
    static const char whole[] =
        "g:e=\"a\\\"b\" n=*(p->q[ -0x1f ]).r@user:string $params &s:x8 (struct s*)+u8(@a+1)?'\\n':(T)-\\1 p:bytes(4K)[2] $arg1:b1@2/8";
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
