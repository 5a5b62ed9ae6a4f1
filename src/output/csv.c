/* RFC 4180. One header serves events and aggregates, so a row leaves the other's columns empty. */
#include "output/format.h"

#include <stdlib.h>

#include "base/escape.h"
#include "base/text.h"
#include "output/numbers.h"
#include "output/reading.h"
#include "output/value_json.h"
#include "output/value_text.h"

/* A value's column is known by its name behind a NUL, since it may also be that of a fixed one. */
static const char value_prefix = '\0';

struct row {
    struct printer *printer;
    struct arena arena;
    const char **cells;
    struct buffer cell;
};

static void row_deinit(struct row *row)
{
    arena_deinit(&row->arena);
    buffer_deinit(&row->cell);
}

/* `is_text` is for what a spreadsheet must not take for a formula. */
static void add_field(struct buffer *out, const char *text, bool is_text)
{
    bool is_quoted = strpbrk(text, "\",") != NULL;
    const char *first = text + strspn(text, " ");
    buffer_add_text(out, is_quoted ? "\"" : "");
    buffer_add_text(out, is_text && *first && strchr("=+-@", *first) ? "'" : "");
    for (; *text; text++)
        buffer_repeat(out, *text, *text == '"' ? 2 : 1);
    buffer_add_text(out, is_quoted ? "\"" : "");
}

static void **column_at(struct printer *printer, const char *name, bool of_value)
{
    CLEANUP(buffer_deinit) struct buffer key = {0};
    buffer_add(&key, &value_prefix, of_value);
    buffer_add_text(&key, name);
    return table_at(&printer->known, &printer->arena, key.data, key.length);
}

/* A value's column comes with the names of the `fixed` columns, and a fixed one with NULL. */
static void add_column(struct printer *printer, const char *name, const struct strings *fixed)
{
    size_t index = printer->known.count;
    void **column = column_at(printer, name, fixed != NULL);
    if (*column)
        return;
    *column = arena_copy(&printer->arena, &index, sizeof index);
    CLEANUP(buffer_deinit) struct buffer title = {0};
    buffer_add_text(&title, fixed && strings_have(*fixed, name) ? "args." : "");
    escape_name(&title, name);
    buffer_add_text(printer->out, index ? "," : "");
    add_field(printer->out, buffer_text(&title), true);
}

static void add_names(struct strings *names, struct arena *arena, const char *words)
{
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        strings_add(names, arena, arena_strndup(arena, words, length));
}

static void add_figure_names(struct strings *names, struct arena *arena,
                             const struct measure *measure)
{
    add_names(names, arena, measure_has_buckets(measure) ? "low high count" : "count");
    for (enum figure figure = 0; figure < FIGURE_KINDS; figure++) {
        if (measure_has_figure(measure, figure))
            strings_add(names, arena, figure_name(figure));
    }
}

static void add_value_columns(struct printer *printer, const struct probe *probe,
                              const struct strings *fixed)
{
    for (size_t i = 0; (probe->sends_events || probe->aggregate) && i < probe->site_count; i++) {
        for (size_t j = 0; j < probe->sites[i].value_count; j++)
            add_column(printer, probe->sites[i].values[j].name, fixed);
    }
}

static void print_header(struct printer *printer, size_t site_count)
{
    (void)site_count;
    const struct plan *plan = printer->plan;
    struct arena *arena = &printer->arena;
    struct strings fixed = {0};
    if (plan_sends_events(plan))
        add_names(&fixed, arena, "time_ns pid tid cpu comm event site");
    if (plan->aggregate_count)
        add_names(&fixed, arena, "start_ns end_ns event function expr");
    size_t before_values = fixed.count;
    for (size_t i = 0; i < plan->probe_count; i++) {
        const struct aggregate *aggregate = plan->probes[i]->aggregate;
        for (size_t j = 0; aggregate && j < aggregate->measure_count; j++)
            add_figure_names(&fixed, arena, &aggregate->measures[j]);
    }
    add_names(&fixed, arena, "errors");

    for (size_t i = 0; i < before_values; i++)
        add_column(printer, fixed.items[i], NULL);
    for (size_t i = 0; i < plan->probe_count; i++)
        add_value_columns(printer, plan->probes[i], &fixed);
    for (size_t i = before_values; i < fixed.count; i++)
        add_column(printer, fixed.items[i], NULL);
    buffer_add_text(printer->out, "\r\n");
}

/* Takes what is in `cell`. */
static void set_cell(struct row *row, const char *name, bool of_value, bool is_text)
{
    if (!row->cells)
        row->cells = arena_alloc(&row->arena, row->printer->known.count * sizeof *row->cells);
    CLEANUP(buffer_deinit) struct buffer field = {0};
    add_field(&field, buffer_text(&row->cell), is_text);
    row->cells[*(size_t *)*column_at(row->printer, name, of_value)] =
        arena_strdup(&row->arena, buffer_text(&field));
    row->cell.length = 0;
}

static void set_text(struct row *row, const char *name, const char *text, size_t length)
{
    escape_plain(&row->cell, text, length);
    set_cell(row, name, false, true);
}

static void set_name(struct row *row, const char *name, const char *text)
{
    set_text(row, name, text, strlen(text));
}

static void set_number(struct row *row, const char *name, wide_int number, bool is_defined)
{
    if (is_defined)
        number_add(&row->cell, number);
    set_cell(row, name, false, false);
}

/* Not all of a signed value's spellings are: an enumerator may be named "-1+2". */
static bool is_one_number(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return !*end && !text[strspn(text, TEXT_DIGITS "+-.e")];
}

static void set_values(struct row *row, const struct site *site, const struct record *record)
{
    for (size_t i = 0; i < site->value_count; i++) {
        const struct value *value = &site->values[i];
        value_text_add_plain(&row->cell, row->printer, value, record);
        const char *text = buffer_text(&row->cell);
        bool is_number =
            (value->kind == VALUE_SIGNED || value->kind == VALUE_FLOAT) && is_one_number(text);
        set_cell(row, value->name, true, !is_number);
    }
    CLEANUP(buffer_deinit) struct buffer unused = {0};
    struct value_writer writer = {.out = &unused, .printer = row->printer, .record = record};
    value_json_add_all(&writer, site->values, site->value_count);
    if (writer.errors.length)
        buffer_printf(&row->cell, "{%s}", buffer_text(&writer.errors));
    set_cell(row, "errors", false, true);
    value_json_finish(&writer);
}

static void print_row(const struct row *row)
{
    struct buffer *out = row->printer->out;
    for (size_t i = 0; i < row->printer->known.count; i++) {
        buffer_add_text(out, i ? "," : "");
        buffer_add_text(out, row->cells[i] ? row->cells[i] : "");
    }
    buffer_add_text(out, "\r\n");
}

static void print_event(struct printer *printer, const struct site *site,
                        const struct record *record)
{
    CLEANUP(row_deinit) struct row row = {.printer = printer};
    set_number(&row, "time_ns", (int64_t)record->time_ns - printer->started_monotonic_ns, true);
    set_number(&row, "pid", record->pid, true);
    set_number(&row, "tid", record->tid, true);
    set_number(&row, "cpu", record->cpu, true);
    set_text(&row, "comm", record->comm, strnlen(record->comm, sizeof record->comm));
    set_name(&row, "event", site->event);
    set_name(&row, "site", site->name);
    set_values(&row, site, record);
    print_row(&row);
}

static void print_result(struct row *row, const struct measure *measure,
                         const struct result *result)
{
    set_name(row, "function", verb_name(measure->verb));
    set_name(row, "expr", measure->expr);
    set_number(row, "count", result->count, true);
    for (enum figure figure = 0; figure < FIGURE_KINDS; figure++) {
        if (!measure_has_figure(measure, figure) || !figure_is_defined(measure, result, figure))
            continue;
        figure_add(&row->cell, measure, result, figure);
        set_cell(row, figure_name(figure), false, false);
    }
    if (!result->bucket_count)
        print_row(row);
    for (size_t i = 0; i < result->bucket_count; i++) {
        const struct bucket *bucket = &result->buckets[i];
        set_number(row, "low", bucket->low, !bucket->is_open_below);
        set_number(row, "high", bucket->high, !bucket->is_open_above);
        set_number(row, "count", bucket->count, true);
        if (bucket->count)
            print_row(row);
    }
}

static void print_group(struct printer *printer, const struct snapshot *snapshot,
                        const struct probe *probe, const struct group *group)
{
    for (size_t i = 0; i < probe->aggregate->measure_count; i++) {
        CLEANUP(row_deinit) struct row row = {.printer = printer};
        set_number(&row, "start_ns", snapshot->start_ns, true);
        set_number(&row, "end_ns", snapshot->end_ns, true);
        set_name(&row, "event", probe->event);
        set_values(&row, group->site, group->key);
        print_result(&row, &probe->aggregate->measures[i], &group->results[i]);
    }
}

static void print_snapshot(struct printer *printer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->aggregate_count; i++) {
        const struct results *results = &snapshot->aggregates[i];
        for (size_t j = 0; j < results->group_count; j++)
            print_group(printer, snapshot, results->probe, &results->groups[j]);
    }
}

const struct format format_csv = {
    .name = "csv",
    .for_machines = true,
    .ready = print_header,
    .event = print_event,
    .snapshot = print_snapshot,
};
