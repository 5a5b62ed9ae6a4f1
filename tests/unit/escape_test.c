#include "base/escape.h"

#include "tests/unit/check.h"

#define TEXT(literal) literal, sizeof(literal) - 1

struct row {
    const char *name;
    const char *bytes;
    size_t length;
    const char *plain;
    const char *quoted; /* this and `json` without the enclosing quotes */
    const char *json;
};

static void check_row(struct arena *arena, const struct row *row, bool is_utf8)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    escape_plain(&out, row->bytes, row->length);
    CHECK_TEXT(row->name, buffer_text(&out), row->plain);
    out.length = 0;
    escape_quoted(&out, row->bytes, row->length);
    CHECK_TEXT(row->name, buffer_text(&out), arena_printf(arena, "\"%s\"", row->quoted));
    out.length = 0;
    CHECK_NUMBER(row->name, escape_json(&out, row->bytes, row->length), !is_utf8);
    CHECK_TEXT(row->name, buffer_text(&out), arena_printf(arena, "\"%s\"", row->json));
}

static void printable_text_is_unchanged(void **state)
{
    static const char *const texts[] = {
        "",
        " /etc/it's ~",
        "é€😀",
        "\xc2\xa0",         /* the first after the C1 controls */
        "\xe0\xa0\x80",     /* the first of three bytes */
        "\xed\x9f\xbf",     /* the last before the surrogates */
        "\xee\x80\x80",     /* the first after them */
        "\xf0\x90\x80\x80", /* the first of four bytes */
        "\xf4\x8f\xbf\xbf", /* the last of all */
    };
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        const char *text = texts[i];
        check_row(*state, &(struct row){text, text, strlen(text), text, text, text}, true);
    }
}

static void controls_and_quotes_are_escaped(void **state)
{
    static const struct row rows[] = {
        {"line ends", TEXT("a\r\n\tb"), "a\\r\\n\\tb", "a\\r\\n\\tb", "a\\r\\n\\tb"},
        {"quote", TEXT("a\"b"), "a\"b", "a\\\"b", "a\\\"b"},
        {"backslash", TEXT("a\\n"), "a\\n", "a\\\\n", "a\\\\n"},
        {"NUL", TEXT("a\0z"), "a\\x00z", "a\\x00z", "a\\u0000z"},
        {"ESC", TEXT("\x1b[2J"), "\\x1b[2J", "\\x1b[2J", "\\u001b[2J"},
        {"last C0", TEXT("\x1f"), "\\x1f", "\\x1f", "\\u001f"},
        {"DEL", TEXT("\x7f"), "\\x7f", "\\x7f", "\\u007f"},
        {"first C1", TEXT("\xc2\x80"), "\\u0080", "\\u0080", "\\u0080"},
        {"last C1", TEXT("\xc2\x9f"), "\\u009f", "\\u009f", "\\u009f"},
        {"Arabic letter mark", TEXT("\xd8\x9c"), "\\u061c", "\\u061c", "\\u061c"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        check_row(*state, &rows[i], true);
}

static void marks_that_break_or_reorder_a_line_are_escaped(void **state)
{
    /* Unicode's line and paragraph separators, and its three-byte Bidi_Control characters. */
    static const unsigned marks[] = {0x2028, 0x2029, 0x200e, 0x200f, 0x202a, 0x202b, 0x202c,
                                     0x202d, 0x202e, 0x2066, 0x2067, 0x2068, 0x2069};
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
        char bytes[] = {(char)(0xe0 | marks[i] >> 12), (char)(0x80 | (marks[i] >> 6 & 0x3f)),
                        (char)(0x80 | (marks[i] & 0x3f))};
        const char *code = arena_printf(*state, "\\u%04x", marks[i]);
        check_row(*state, &(struct row){code, bytes, sizeof bytes, code, code, code}, true);
    }
}

static void each_byte_of_invalid_utf8_is_spelled(void **state)
{
    static const struct {
        const char *name;
        const char *bytes;
    } rows[] = {
        {"lone continuation", "\x80"},
        {"never used", "\xfe\xff"},
        {"overlong in two", "\xc0\xaf"},
        {"overlong in three", "\xe0\x9f\xbf"},
        {"overlong in four", "\xf0\x8f\xbf\xbf"},
        {"first surrogate", "\xed\xa0\x80"},
        {"last surrogate", "\xed\xbf\xbf"},
        {"past U+10FFFF", "\xf4\x90\x80\x80"},
        {"cut short", "\xf0\x9f\x98"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct row row = {rows[i].name, rows[i].bytes, strlen(rows[i].bytes), "", "", ""};
        for (const char *byte = row.bytes; *byte; byte++) {
            row.plain = row.quoted = arena_printf(*state, "%s\\x%02x", row.plain, (uint8_t)*byte);
            row.json = arena_printf(*state, "%s\\\\x%02x", row.json, (uint8_t)*byte);
        }
        check_row(*state, &row, false);
    }
}

static void text_around_invalid_bytes_can_be_recovered(void **state)
{
    static const struct row rows[] = {
        {"valid neighbours", TEXT("é\xffé"), "é\\xffé", "é\\xffé", "é\\\\xffé"},
        {"quote after a first byte", TEXT("\xc3\""), "\\xc3\"", "\\xc3\\\"", "\\\\xc3\\\""},
        {"a literal \\xff too", TEXT("\\xff\xff"), "\\xff\\xff", "\\\\xff\\xff",
         "\\\\x5cxff\\\\xff"},
        {"length ends in a character", "é", 1, "\\xc3", "\\xc3", "\\\\xc3"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        check_row(*state, &rows[i], false);
}

/* Ordinary text is copied a word at a time, and a lone byte never is. */
static void a_byte_is_escaped_alike_at_every_place_in_a_word(void **state)
{
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
        CLEANUP(buffer_deinit) struct buffer alone = {0};
        escape_quoted(&alone, &(char){(char)byte}, 1);
        for (int at = 0; at < 16; at++) {
            CLEANUP(buffer_deinit) struct buffer out = {0};
            char text[] = " ~!#[]az ~!#[]az";
            const char *expected =
                arena_printf(*state, "\"%.*s%.*s%s\"", at, text, (int)alone.length - 2,
                             alone.data + 1, text + at + 1);
            text[at] = (char)byte;
            escape_quoted(&out, text, sizeof text - 1);
            assert_string_equal(buffer_text(&out), expected);
        }
    }
}

static void a_cut_drops_only_an_incomplete_character(void **state)
{
    (void)state;
    static const char text[] = "aé€😀";
    static const size_t whole[sizeof text] = {0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10};
    for (size_t cut = 0; cut < sizeof text; cut++)
        assert_int_equal(utf8_whole_length(text, cut), whole[cut]);
    assert_int_equal(utf8_whole_length(TEXT("a\xff")), 2);
    assert_int_equal(utf8_whole_length(TEXT("\x80\x80\x80\x80")), 4);
    assert_int_equal(utf8_count_characters(TEXT(text)), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(printable_text_is_unchanged),
        ARENA_TEST(controls_and_quotes_are_escaped),
        ARENA_TEST(marks_that_break_or_reorder_a_line_are_escaped),
        ARENA_TEST(each_byte_of_invalid_utf8_is_spelled),
        ARENA_TEST(text_around_invalid_bytes_can_be_recovered),
        ARENA_TEST(a_byte_is_escaped_alike_at_every_place_in_a_word),
        cmocka_unit_test(a_cut_drops_only_an_incomplete_character),
    };
    return cmocka_run_group_tests_name("escape", tests, NULL, NULL);
}
