/* The lines of each format, apart from the values in them. */
#include "output/format.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "arch/x86_64.h"
#include "output/location_text.h"
#include "tests/unit/check.h"
#include "tests/unit/sample_event.h"

#define CHECK_HAS(text, part) CHECK(strstr(text, part), "%s lacks %s", text, part)

static void json_has_the_documented_records(void **state)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    CLEANUP(printer_deinit) struct printer printer = sample_printer(&out);
    struct sample_event event = sample_event_create(*state, NULL, 0);
    format_json.ready(&printer, 9);
    format_json.event(&printer, &event.site, event.record);
    format_json.summary(
        &printer,
        &(struct summary){.events = 1, .lost = 2, .skipped_hits = 3, .unfollowed_tasks = 4});
    assert_string_equal(
        buffer_text(&out),
        "{\"type\":\"ready\",\"sites\":9,\"started\":\"2030-01-02T12:04:11.204518Z\"}\n"
        "{\"type\":\"event\",\"event\":\"handle\",\"site\":\"handle+0\",\"time_ns\":1,"
        "\"pid\":8127,\"tid\":8130,\"cpu\":3,\"comm\":\"app\",\"args\":{}}\n"
        "{\"type\":\"summary\",\"events\":1,\"lost\":2,\"dropped_keys\":0,\"missed_returns\":0,"
        "\"skipped_hits\":3,\"unfollowed_tasks\":4,\"unreadable_filters\":0,"
        "\"unreadable_operands\":0,\"lost_marks\":0}\n");
}

static void text_shows_the_local_time_of_day(void **state)
{
    static const struct {
        int64_t since_start_ns;
        const char *time;
    } rows[] = {
        {0, "14:04:11.204518 "},
        {795481999, "14:04:11.999999 "},
        {795482000, "14:04:12.000000 "},
        {795489000, "14:04:12.000007 "},
        {1000, "14:04:11.204519 "}, /* another CPU's event can come late */
        {INT64_C(36000000000000), "00:04:11.204518 "},
    };
    CLEANUP(buffer_deinit) struct buffer out = {0};
    CLEANUP(printer_deinit) struct printer printer = sample_printer(&out);
    struct sample_event event = sample_event_create(*state, NULL, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        out.length = 0;
        event.record->time_ns = SAMPLE_STARTED_NS + rows[i].since_start_ns;
        format_text.event(&printer, &event.site, event.record);
        assert_string_equal(arena_strndup(*state, out.data, strlen(rows[i].time)), rows[i].time);
    }
}

static size_t column_of(const char *line, const char *word)
{
    size_t column = 0;
    const char *found = strstr(line, word);
    CHECK(found, "%s lacks %s", line, word);
    for (; line < found; line++)
        column += (*line & 0xc0) != 0x80;
    return column;
}

static void text_columns_line_up_under_the_header(void **state)
{
    static const char *const comms[] = {"c", "fifteen-letters", "größe"};
    CLEANUP(buffer_deinit) struct buffer out = {0};
    CLEANUP(printer_deinit) struct printer printer = sample_printer(&out);
    struct probe *probe = &(struct probe){.sends_events = true};
    printer.plan = &(struct plan){.probes = &probe, .probe_count = 1};
    format_text.ready(&printer, 1);
    const char *header = buffer_text(&out);
    assert_int_equal(column_of(header, "TIME"), 0);
    for (size_t i = 0; i < ARRAY_LENGTH(comms); i++) {
        struct sample_event event = sample_event_create(*state, NULL, 0);
        event.record->pid = 4194304; /* the largest pid_max */
        snprintf(event.record->comm, sizeof event.record->comm, "%s", comms[i]);
        const char *line = sample_print(&event, &format_text);
        assert_int_equal(column_of(line, comms[i]), column_of(header, "COMM"));
        assert_int_equal(column_of(line, "4194304 "), column_of(header, "PID"));
        assert_int_equal(column_of(line, "handle\n"), column_of(header, "EVENT\n"));
    }
}

static void a_comm_cannot_forge_a_line(void **state)
{
    struct sample_event event = sample_event_create(*state, NULL, 0);
    memcpy(event.record->comm, "\"\n\x1b[2J0123456789", RECORD_COMM_SIZE);
    event.record->site = '!'; /* what a read past the comm would show */
    CHECK_HAS(sample_print(&event, &format_text), " \"\\n\\x1b[2J0123456789 ");
    CHECK_HAS(sample_print(&event, &format_json), "\"comm\":\"\\\"\\n\\u001b[2J0123456789\",");
}

static const char *print_site(struct arena *arena, const struct format *format, struct site site)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    struct probe probe = *site.probe;
    probe.sites = &site;
    probe.site_count = 1;
    format->sites(&(struct printer){.out = &out}, &probe);
    return arena_strdup(arena, buffer_text(&out));
}

static void a_site_is_described(void **state)
{
    struct value value = {.name = "n", .type_name = "int", .size = 4};
    struct site site = sample_event_create(*state, &value, 1).site;
    site.symbol = "handle";
    site.symbol_offset = 8;
    site.file_offset = 3016;
    site.definition = (struct source_line){"app.c", 12};
    const char *json = print_site(*state, &format_json, site);
    CHECK_HAS(json,
              "{\"type\":\"site\",\"event\":\"handle\",\"kind\":\"uprobe\","
              "\"object\":\"/srv/app\",\"symbol\":\"handle\",\"offset\":8,\"file_offset\":3016,");
    CHECK_HAS(json, "\"file\":\"app.c\",\"line\":12,\"inlined\":false,"
                    "\"args\":[{\"name\":\"n\",\"type\":\"int\",\"location\":\"%di\"}]}\n");

    site.inlined = true;
    site.call = (struct source_line){"main.c", 40};
    const char *text = print_site(*state, &format_text, site);
    CHECK_HAS(text, "app.c:12, inlined at main.c:40\n");
    CHECK_HAS(text, "n  int  %di\n");

    site.definition = (struct source_line){0};
    CHECK_HAS(print_site(*state, &format_json, site),
              "\"file\":null,\"line\":null,\"inlined\":true");
}

static void locations_are_written_as_tracefs_writes_them(void **state)
{
    const struct fetch *bp = fetch_register(*state, X86_64_BP);
    const struct fetch *local =
        fetch_load(*state, fetch_with_constant(*state, FETCH_SUBTRACT, bp, 24), 8, SPACE_USER);
    const struct {
        const struct fetch *fetch;
        const char *text;
    } rows[] = {
        {fetch_load(*state, bp, 8, SPACE_USER), "+0(%bp)"},
        {local, "-24(%bp)"},
        {fetch_load(*state, fetch_with_constant(*state, FETCH_ADD, local, 8), 4, SPACE_USER),
         "+8(-24(%bp))"},
        {fetch_unavailable(*state, STATUS_OPTIMIZED_OUT), "<optimized out>"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        CLEANUP(buffer_deinit) struct buffer out = {0};
        location_text_add(&out, &arch_x86_64, &(struct value){.fetch = rows[i].fetch});
        assert_string_equal(buffer_text(&out), rows[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(json_has_the_documented_records),
        ARENA_TEST(text_shows_the_local_time_of_day),
        ARENA_TEST(text_columns_line_up_under_the_header),
        ARENA_TEST(a_comm_cannot_forge_a_line),
        ARENA_TEST(a_site_is_described),
        ARENA_TEST(locations_are_written_as_tracefs_writes_them),
    };
    /* Two hours ahead of UTC, which JSON keeps to. */
    setenv("TZ", "EET-2", true);
    tzset();
    return cmocka_run_group_tests_name("format_records", tests, NULL, NULL);
}
