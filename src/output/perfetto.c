/* Chrome's trace-event JSON, which Perfetto opens. Events are instants, returns are slices, and
 * aggregates are counters. */
#include "output/format.h"

#include "base/escape.h"
#include "output/json_record.h"
#include "output/json_results.h"
#include "output/numbers.h"
#include "output/reading.h"
#include "output/value_json.h"
#include "output/value_text.h"

static void begin(struct buffer *out, const char *phase, const char *name, uint32_t pid,
                  uint32_t tid)
{
    buffer_add_char(out, '{');
    json_text(out, "name", name);
    json_text(out, "ph", phase);
    json_number(out, "pid", pid);
    json_number(out, "tid", tid);
}

static void add_time(struct buffer *out, const char *key, int64_t ns)
{
    json_key(out, key);
    number_add_scaled(out, ns, 3);
}

static void print_start(struct printer *printer, size_t site_count)
{
    (void)site_count;
    buffer_add_text(printer->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
}

static void print_name(struct buffer *out, const char *kind, const struct record *record)
{
    begin(out, "M", kind, record->pid, record->tid);
    buffer_add_text(out, ",\"args\":{\"name\":");
    escape_json(out, record->comm, strnlen(record->comm, sizeof record->comm));
    buffer_add_text(out, "}},\n");
}

static void name_thread(struct printer *printer, const struct record *record)
{
    struct {
        uint32_t tid;
        char comm[RECORD_COMM_SIZE];
    } key = {.tid = record->tid};
    memcpy(key.comm, record->comm, strnlen(record->comm, sizeof record->comm));
    if (!table_add(&printer->known, &printer->arena, &key, sizeof key))
        return;
    if (record->pid == record->tid)
        print_name(printer->out, "process_name", record);
    print_name(printer->out, "thread_name", record);
}

static void print_event(struct printer *printer, const struct site *site,
                        const struct record *record)
{
    struct buffer *out = printer->out;
    name_thread(printer, record);
    struct reading duration = {.status = STATUS_ENTRY_NOT_SEEN};
    if (site->duration)
        duration = reading_of(site->duration, record);
    bool is_slice = duration.status == STATUS_OK;
    int64_t length = is_slice ? (int64_t)duration.low : 0;
    begin(out, is_slice ? "X" : "i", site->event, record->pid, record->tid);
    json_text(out, "cat", "xprobe");
    add_time(out, "ts", (int64_t)record->time_ns - printer->started_monotonic_ns - length);
    if (is_slice)
        add_time(out, "dur", length);
    else
        json_text(out, "s", "t");
    struct value_writer writer = {.out = out, .printer = printer, .record = record};
    json_key(out, "args");
    value_json_add_all(&writer, site->values, site->value_count);
    value_json_finish(&writer);
    buffer_add_text(out, "},\n");
}

static void print_counter(struct printer *printer, const struct probe *probe,
                          const struct group *group, size_t index, int64_t time_ns)
{
    const struct measure *measure = &probe->aggregate->measures[index];
    const struct result *result = &group->results[index];
    struct buffer *out = printer->out;
    CLEANUP(buffer_deinit) struct buffer name = {0};
    buffer_printf(&name, "%s %s", probe->event, measure->text);
    for (size_t i = 0; i < group->site->value_count; i++) {
        buffer_add_char(&name, ' ');
        value_text_add_named(&name, printer, &group->site->values[i], group->key);
    }
    begin(out, "C", buffer_text(&name), 0, 0);
    add_time(out, "ts", time_ns);
    json_open(out, "args", '{');
    if (!measure_has_figure(measure, FIGURE_VALUE))
        json_number(out, "count", result->count);
    if (result->count || measure->verb <= VERB_SUM)
        json_add_figures(out, measure, result);
    buffer_add_text(out, "}},\n");
}

static void print_snapshot(struct printer *printer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->aggregate_count; i++) {
        const struct results *results = &snapshot->aggregates[i];
        for (size_t j = 0; j < results->group_count; j++) {
            for (size_t k = 0; k < results->probe->aggregate->measure_count; k++)
                print_counter(printer, results->probe, &results->groups[j], k, snapshot->end_ns);
        }
    }
}

/* One more record follows the last comma. */
static void print_end(struct printer *printer, const struct summary *summary)
{
    begin(printer->out, "M", "xprobe_summary", 0, 0);
    json_open(printer->out, "args", '{');
    json_add_summary(printer->out, summary);
    buffer_add_text(printer->out, "}}\n]}\n");
}

const struct format format_perfetto = {
    .name = "perfetto",
    .for_machines = true,
    .times_returns = true,
    .ready = print_start,
    .event = print_event,
    .snapshot = print_snapshot,
    .summary = print_end,
};
