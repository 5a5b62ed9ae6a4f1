/* How each kind of value is spelled, in text and in JSON. */
#include "output/format.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "tests/unit/check.h"
#include "tests/unit/sample_event.h"

#define NAMED(text) .name = (text), .path = (text)
#define STRING_UP_TO(limit)                                                                        \
    .kind = VALUE_STRING, .string_limit = (limit), .string_read_size = (limit) + 2

static const char *printed_after(const struct sample_event *event, const struct format *format,
                                 const char *marker)
{
    const char *line = sample_print(event, format);
    const char *found = strstr(line, marker);
    CHECK(found, "%s lacks %s", line, marker);
    return found + strlen(marker);
}

/* `errors` is NULL if there are none. */
static void check_values(const struct sample_event *event, const char *text, const char *args,
                         const char *errors)
{
    struct arena *arena = event->arena;
    CHECK_TEXT("text", printed_after(event, &format_text, "handle  "),
               arena_printf(arena, "%s\n", text));
    CHECK_TEXT("JSON", printed_after(event, &format_json, "\"args\":"),
               errors ? arena_printf(arena, "{%s},\"errors\":{%s}}\n", args, errors)
                      : arena_printf(arena, "{%s}}\n", args));
}

/* For an event whose one value is v. */
static void check_v(const struct sample_event *event, const char *text, const char *json,
                    const char *error)
{
    struct arena *arena = event->arena;
    check_values(event, arena_printf(arena, "v=%s", text), arena_printf(arena, "\"v\":%s", json),
                 error ? arena_printf(arena, "\"v\":\"%s\"", error) : NULL);
}

static struct sample_event event_with(struct arena *arena, struct value value, const void *slot,
                                      size_t size)
{
    value.name = value.path = "v";
    struct sample_event event =
        sample_event_create(arena, arena_copy(arena, &value, sizeof value), 1);
    sample_set_slot(&event, event.site.values, slot, size);
    return event;
}

static void integers_ignore_the_junk_above_their_size(void **state)
{
    static const struct {
        enum value_kind kind;
        unsigned size;
        uint64_t slot[2];
        const char *spelling;
    } rows[] = {
        {VALUE_SIGNED, 1, {0x1280}, "-128"},
        {VALUE_SIGNED, 2, {0xffff7fff}, "32767"},
        {VALUE_SIGNED, 4, {0x12ffffffff}, "-1"},
        {VALUE_SIGNED, 8, {(uint64_t)INT64_MIN}, "-9223372036854775808"},
        {VALUE_UNSIGNED, 1, {0x12ff}, "255"},
        {VALUE_UNSIGNED, 4, {UINT64_MAX}, "4294967295"},
        {VALUE_UNSIGNED, 8, {UINT64_MAX}, "18446744073709551615"},
        {VALUE_HEX, 2, {0xdeadbeef}, "0xbeef"},
        {VALUE_HEX, 8, {0}, "0x0"},
        {VALUE_HEX, 8, {0xffffffff81000000}, "0xffffffff81000000"},
        {VALUE_BOOL, 1, {0xff00}, "false"},
        {VALUE_BOOL, 1, {0xff01}, "true"},
        {VALUE_BOOL, 1, {2}, "2"},
        {VALUE_SIGNED, 16, {UINT64_MAX, UINT64_MAX}, "-1"},
        {VALUE_SIGNED, 16, {UINT64_MAX, 0}, "18446744073709551615"},
        {VALUE_SIGNED, 16, {0, UINT64_C(1) << 63}, "-170141183460469231731687303715884105728"},
        {VALUE_UNSIGNED, 16, {0x6bc75e2d63100001, 5}, "100000000000000000001"},
        {VALUE_UNSIGNED, 16, {UINT64_MAX, UINT64_MAX}, "340282366920938463463374607431768211455"},
        {VALUE_HEX, 16, {2, 1}, "0x10000000000000002"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct sample_event event =
            event_with(*state, (struct value){.kind = rows[i].kind, .size = rows[i].size},
                       rows[i].slot, LARGER(rows[i].size, 8));
        const char *text = rows[i].spelling;
        check_v(&event, text,
                rows[i].kind == VALUE_HEX ? arena_printf(*state, "\"%s\"", text) : text, NULL);
    }
}

static struct sample_event float_event(struct arena *arena, double number, unsigned size)
{
    float single = size == sizeof single ? (float)number : 0;
    return event_with(arena, (struct value){.kind = VALUE_FLOAT, .size = size},
                      size == sizeof single ? (const void *)&single : &number, size);
}

static void floats_are_short_and_only_finite_ones_are_json_numbers(void **state)
{
    static const struct {
        double number;
        unsigned size;
        const char *spelling;
    } rows[] = {
        {0.1, 4, "0.1"},   {0.1, 8, "0.1"},
        {-2.5, 8, "-2.5"}, {0.1 + 0.2, 8, "0.30000000000000004"},
        {NAN, 4, "NaN"},   {INFINITY, 8, "Infinity"},
        {-NAN, 8, "NaN"},  {-INFINITY, 4, "-Infinity"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct sample_event event = float_event(*state, rows[i].number, rows[i].size);
        const char *text = rows[i].spelling;
        check_v(&event, text,
                isfinite(rows[i].number) ? text : arena_printf(*state, "\"%s\"", text), NULL);
    }
}

static void floats_read_back_exactly(void **state)
{
    static const double doubles[] = {DBL_MAX, -DBL_MIN, DBL_TRUE_MIN, 1 + DBL_EPSILON, 1.0 / 3};
    static const float singles[] = {FLT_MAX, -FLT_MIN, FLT_TRUE_MIN, 1 + FLT_EPSILON, 1.0F / 3};
    for (size_t i = 0; i < ARRAY_LENGTH(doubles); i++) {
        struct sample_event event = float_event(*state, doubles[i], sizeof(double));
        const char *text = printed_after(&event, &format_json, "\"v\":");
        CHECK(strtod(text, NULL) == doubles[i], "%a became %s", doubles[i], text);
        event = float_event(*state, singles[i], sizeof(float));
        text = printed_after(&event, &format_json, "\"v\":");
        CHECK(strtof(text, NULL) == singles[i], "%a became %s", singles[i], text);
    }
}

static void enums_are_names_or_else_numbers(void **state)
{
    static const struct {
        uint64_t slot;
        const char *text;
        const char *json;
    } rows[] = {{0xff00000000, "IDLE", "\"IDLE\""},
                {UINT32_MAX, "FAILED", "\"FAILED\""},
                {(uint32_t)-7, "-7", "-7"}};
    struct named_number names[] = {{"IDLE", 0}, {"FAILED", (uint32_t)-1}};
    struct value value = {
        .kind = VALUE_SIGNED, .size = 4, .enumerators = names, .enumerator_count = 2};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct sample_event event = event_with(*state, value, &rows[i].slot, sizeof rows[i].slot);
        check_v(&event, rows[i].text, rows[i].json, NULL);
        sample_set_status(&event, event.site.values, STATUS_BAD_ADDRESS);
        check_v(&event, "<bad address>", "null", "bad address");
    }
}

static void characters_are_quoted_as_in_c(void **state)
{
    static const char *const rows[][4] = {
        {"a", "'a'", "\"a\""},
        {"'", "'\\''", "\"'\""},
        {"\"", "'\"'", "\"\\\"\""},
        {"\\", "'\\\\'", "\"\\\\\""},
        {"\n", "'\\n'", "\"\\n\""},
        {"", "'\\x00'", "\"\\u0000\""},
        {"\xe9", "'\\xe9'", "\"\\\\xe9\"", "escaped"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct sample_event event =
            event_with(*state, (struct value){.kind = VALUE_CHAR, .size = 1}, rows[i][0], 1);
        check_v(&event, rows[i][1], rows[i][2], rows[i][3]);
    }
}

static void strings_say_when_they_are_cut_or_escaped(void **state)
{
    static const char *const rows[][4] = {
        {"", "\"\"", "\"\""},
        {"a\"\n", "\"a\\\"\\n\"", "\"a\\\"\\n\""},
        {"abcd", "\"abcd\"", "\"abcd\""},
        {"abcde", "\"abcd\"...", "\"abcd\"", "truncated"},
        {"abéd", "\"abé\"...", "\"abé\"", "truncated"},
        {"ab€", "\"ab\"...", "\"ab\"", "truncated"},
        {"ab\xc3", "\"ab\\xc3\"", "\"ab\\\\xc3\"", "escaped"},
        {"\xffwxyz", "\"\\xffwxy\"...", "\"\\\\xffwxy\"", "truncated, escaped"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct value value = {NAMED("v"), STRING_UP_TO(4)};
        struct sample_event event = sample_event_create(*state, &value, 1);
        sample_set_string(&event, &value, rows[i][0]);
        check_v(&event, rows[i][1], rows[i][2], rows[i][3]);
    }
}

static void an_unreadable_value_says_why_and_its_slot_is_ignored(void **state)
{
    static const struct {
        enum value_status status;
        const char *reason;
    } rows[] = {{STATUS_NULL_POINTER, "null pointer"},
                {STATUS_BAD_ADDRESS, "bad address"},
                {STATUS_PAGE_NOT_PRESENT, "page not present"}};
    const struct record_string junk = {UINT32_MAX, UINT32_MAX};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct sample_event event =
            event_with(*state, (struct value){STRING_UP_TO(4)}, &junk, sizeof junk);
        sample_set_status(&event, event.site.values, rows[i].status);
        check_v(&event, arena_printf(*state, "<%s>", rows[i].reason), "null", rows[i].reason);
    }
}

static void structs_and_arrays_nest_and_errors_go_by_path(void **state)
{
    struct value elements[] = {{.path = "req.ids[0]", .size = 4},
                               {.path = "req.ids[1]", .size = 4}};
    struct value members[] = {
        {.name = "name", .path = "req.name", STRING_UP_TO(8)},
        {.name = "ids",
         .path = "req.ids",
         .kind = VALUE_ARRAY,
         .children = elements,
         .child_count = 2,
         .truncated = true},
    };
    struct value values[] = {
        {NAMED("req"), .kind = VALUE_STRUCT, .children = members, .child_count = 2},
        {NAMED("p"), .fetch = fetch_unavailable(*state, STATUS_OPTIMIZED_OUT)},
        {NAMED("s"), STRING_UP_TO(8)},
        {NAMED("none"), .kind = VALUE_STRUCT, .children = arena_alloc(*state, 0)},
    };
    struct sample_event event = sample_event_create(*state, values, ARRAY_LENGTH(values));
    sample_set_string(&event, &members[0], "get");
    sample_set_status(&event, &elements[0], STATUS_BAD_ADDRESS);
    sample_set_slot(&event, &elements[1], &(int){-2}, sizeof(int));
    sample_set_string(&event, &values[2], "next");
    check_values(
        &event,
        "req={name=\"get\", ids={<bad address>, -2...}} p=<optimized out> s=\"next\" none={}",
        "\"req\":{\"name\":\"get\",\"ids\":[null,-2]},\"p\":null,\"s\":\"next\",\"none\":{}",
        "\"req.ids[0]\":\"bad address\",\"req.ids\":\"truncated\",\"p\":\"optimized out\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(integers_ignore_the_junk_above_their_size),
        ARENA_TEST(floats_are_short_and_only_finite_ones_are_json_numbers),
        ARENA_TEST(floats_read_back_exactly),
        ARENA_TEST(enums_are_names_or_else_numbers),
        ARENA_TEST(characters_are_quoted_as_in_c),
        ARENA_TEST(strings_say_when_they_are_cut_or_escaped),
        ARENA_TEST(an_unreadable_value_says_why_and_its_slot_is_ignored),
        ARENA_TEST(structs_and_arrays_nest_and_errors_go_by_path),
    };
    return cmocka_run_group_tests_name("format_values", tests, NULL, NULL);
}
