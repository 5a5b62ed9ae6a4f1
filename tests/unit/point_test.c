/* The forms of a point, the patterns in it, and the ones that are refused. */
#include "spec/point.h"

#include "base/buffer.h"
#include "tests/unit/check.h"

static struct error *parse(struct arena *arena, const char *text, struct point_spec *point)
{
    *point = (struct point_spec){0};
    return point_parse(&(struct cursor){.arena = arena, .text = text}, point);
}

static void each_form_is_understood(void **state)
{
    static const struct {
        const char *text;
        enum point_kind kind;
        const char *function;
        const char *source;
        uint64_t number;
        const char *lazy_pattern;
    } rows[] = {
        {"f+12", POINT_OFFSET, "f", NULL, 12, NULL},
        {"f+0x1F x", POINT_OFFSET, "f", NULL, 31, NULL},
        {"f+010", POINT_OFFSET, "f", NULL, 10, NULL},
        {"0xffffffff81000000", POINT_ADDRESS, "0xffffffff81000000", NULL, 0xffffffff81000000, NULL},
        {"e=f:3", POINT_LINE, "f", NULL, 3, NULL},
        {"f@a/b.c:3", POINT_LINE, "f", "a/b.c", 3, NULL},
        {"f:3@a/b-c.c", POINT_LINE, "f", "a/b-c.c", 3, NULL},
        {"f+4@a.c", POINT_OFFSET, "f", "a.c", 4, NULL},
        {"ns::f:3", POINT_LINE, "ns::f", NULL, 3, NULL},
        {"\"my dir/a:b.c\":88", POINT_LINE, "my dir/a:b.c", NULL, 88, NULL},
        {"c\\+\\+/8250.c:1", POINT_LINE, "c++/8250.c", NULL, 1, NULL},
        {"8250.c:1", POINT_LINE, "8250.c", NULL, 1, NULL},
        {"f@GLIBC_2.2.5", POINT_ENTRY, "f", "GLIBC_2.2.5", 0, NULL},
        {"f@@V2", POINT_ENTRY, "f", "V2", 0, NULL},
        {"f\\@V1", POINT_ENTRY, "f@V1", "V1", 0, NULL},
        {"f;a=*%b@c:1 x", POINT_PATTERN, "f", NULL, 0, "a=*%b@c:1"},
        {"f@a.c;\"a = b;\" x", POINT_PATTERN, "f", "a.c", 0, "\"a = b;\""},
        {"a.c;*puts(\"* x", POINT_PATTERN, "a.c", NULL, 0, "*puts(\"*"},
        {"a.c;a\\ b x", POINT_PATTERN, "a.c", NULL, 0, "a\\ b"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        const char *text = rows[i].text;
        struct point_spec point;
        CHECK_SUCCESS(text, parse(*state, text, &point));
        CHECK_NUMBER(text, point.kind, rows[i].kind);
        CHECK_TEXT(text, point.function, rows[i].function);
        CHECK_TEXT(text, point.source.text, rows[i].source);
        CHECK_NUMBER(text, point.number, rows[i].number);
        CHECK_TEXT(text, point.lazy_pattern, rows[i].lazy_pattern);
    }
}

/* A glob is shown between slashes. */
static void braces_and_quotes_give_the_names(void **state)
{
    static const char *const rows[][2] = {
        {"{a,b}", "a b"},
        {"x{a,b{1,2},}y", "xay xb1y xb2y xy"},
        {"{a,b}_{c,d*}", "a_c /a_d*/ b_c /b_d*/"},
        {"[!_]?", "/[!_]?/"},
        {"\"a*{b,c}\"", "a*{b,c}"},
        {"a\\*b*", "/a\\*b*/"},
        {"{a\\,b,c}", "a,b c"},
        {"f\\@\\@V1", "f"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct point_spec point;
        CLEANUP(buffer_deinit) struct buffer names = {0};
        const char *text = rows[i][0];
        CHECK_SUCCESS(text, parse(*state, text, &point));
        for (size_t j = 0; j < point.names.count; j++) {
            const char *mark = point.names.items[j].is_glob ? "/" : "";
            buffer_printf(&names, "%s%s%s%s", j ? " " : "", mark, point.names.items[j].text, mark);
        }
        CHECK_TEXT(text, buffer_text(&names), rows[i][1]);
    }
}

static void malformed_positions_are_refused(void **state)
{
    static const char *const rows[][2] = {
        {"f+", "expected an offset"},
        {"f+-1", "expected an offset"},
        {"f+99999999999", "too large for an offset"},
        {"f:", "expected a line number"},
        {"f:x", "expected a line number"},
        {"f:4294967297", "too large for a line number"},
        {"f:3x", "a space after the point"},
        {"f:3+4", "two positions"},
        {"0x10:3", "two positions"},
        {"0x", "a hexadecimal address"},
        {"0x10000000000000000", "too large"},
        {"f;", "a pattern after ';'"},
        {"f@", "a source file or a symbol version"},
        {"{a,b", "has no '}'"},
        {"{a,}", "is empty"},
        {"{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}", "more than 1024 names"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct point_spec point;
        CHECK_ERROR(rows[i][0], parse(*state, rows[i][0], &point), ERROR_USAGE, rows[i][1], NULL);
    }
}

static void a_lazy_pattern_matches_whole_lines(void **state)
{
    (void)state;
    static const struct {
        const char *pattern;
        const char *line;
        bool matches;
    } rows[] = {
        {"a=*", "\ta = b + 1;", true},
        {"a=*", "ba = 1;", false},
        {"a=b", "a = b;", false},
        {"\"a = b;\"", "a=b;", true},
        {"*puts(\"a b\")*", "  puts(\"a b\");", true},
        {"[ab]=?;", "b = 1;", true},
        {"v[i]=*", "v[i] = 0;", true},
        {"\\*p=*", "*p = 0;", true},
        {"\\*p=*", "up = 0;", false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct bytes line = {(const uint8_t *)rows[i].line, strlen(rows[i].line)};
        CHECK_NUMBER(rows[i].pattern, lazy_pattern_matches(rows[i].pattern, line), rows[i].matches);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_form_is_understood),
        ARENA_TEST(braces_and_quotes_give_the_names),
        ARENA_TEST(malformed_positions_are_refused),
        cmocka_unit_test(a_lazy_pattern_matches_whole_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
