/* JSON Lines. Scripts depend on these records: a field may be added, but never removed. */
#include "output/format.h"

#include <inttypes.h>
#include <time.h>

#include "base/escape.h"
#include "base/system.h"
#include "output/json_record.h"
#include "output/json_results.h"
#include "output/location_text.h"
#include "output/value_json.h"

static void add_string(struct buffer *out, const char *text)
{
    if (text)
        escape_json(out, text, strlen(text));
    else
        buffer_add_text(out, "null");
}

/* `prefix` is everything since the last value, such as `,"pid":`. */
static inline void add_string_field(struct buffer *out, const char *prefix, const char *text)
{
    buffer_add_text(out, prefix);
    add_string(out, text);
}

static inline void add_number_field(struct buffer *out, const char *prefix, uint64_t number)
{
    buffer_add_text(out, prefix);
    buffer_add_unsigned(out, number);
}

static void print_event(struct printer *printer, const struct site *site,
                        const struct record *record)
{
    struct buffer *out = printer->out;
    add_string_field(out, "{\"type\":\"event\",\"event\":", site->event);
    add_string_field(out, ",\"site\":", site->name);
    buffer_add_text(out, ",\"time_ns\":");
    buffer_add_signed(out, (int64_t)record->time_ns - printer->started_monotonic_ns);
    add_number_field(out, ",\"pid\":", record->pid);
    add_number_field(out, ",\"tid\":", record->tid);
    add_number_field(out, ",\"cpu\":", record->cpu);
    buffer_add_text(out, ",\"comm\":");
    struct value_writer writer = {.out = out, .printer = printer, .record = record};
    value_json_add_text(&writer, "$comm", record->comm, strnlen(record->comm, sizeof record->comm),
                        false);
    buffer_add_text(out, ",\"args\":");
    value_json_add_all(&writer, site->values, site->value_count);
    value_json_finish(&writer);
    buffer_add_text(out, "}\n");
}

static void print_ready(struct printer *printer, size_t site_count)
{
    time_t second = printer->started_realtime_ns / NS_PER_SECOND;
    struct tm utc;
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime_r(&second, &utc));
    buffer_printf(printer->out,
                  "{\"type\":\"ready\",\"sites\":%zu,\"started\":\"%s.%06" PRId64 "Z\"}\n",
                  site_count, date, printer->started_realtime_ns % NS_PER_SECOND / 1000);
}

static void print_summary(struct printer *printer, const struct summary *summary)
{
    json_begin(printer->out, "summary");
    json_add_summary(printer->out, summary);
    json_end(printer->out);
}

static void add_source_line(struct buffer *out, const char *prefix, struct source_line source)
{
    buffer_printf(out, ",\"%sfile\":", prefix);
    add_string(out, source.file);
    if (source.file)
        buffer_printf(out, ",\"%sline\":%u", prefix, source.line);
    else
        buffer_printf(out, ",\"%sline\":null", prefix);
}

static void add_location(struct buffer *out, const char *key, const struct site *site,
                         const struct fetch *fetch)
{
    CLEANUP(buffer_deinit) struct buffer location = {0};
    location_text_add(&location, site->object->arch, &(struct value){.fetch = fetch});
    json_text(out, key, buffer_text(&location));
}

static void add_clauses(struct buffer *out, const struct site *site)
{
    if (site->filter)
        add_location(out, "filter", site, site->filter);
    if (site->mark_key)
        add_location(out, "mark", site, site->mark_key);
    if (!site->operand_count)
        return;
    json_open(out, "actions", '[');
    for (size_t i = 0; i < site->operand_count; i++) {
        const struct measure *measure = &site->probe->aggregate->measures[i];
        json_open(out, NULL, '{');
        json_text(out, "function", verb_name(measure->verb));
        json_text(out, "expr", measure->expr);
        if (site->operands[i])
            add_location(out, "location", site, site->operands[i]);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static void add_values(struct buffer *out, const char *field, const struct arch *arch,
                       const struct site *owner)
{
    buffer_printf(out, ",\"%s\":[", field);
    for (size_t i = 0; i < owner->value_count; i++) {
        CLEANUP(buffer_deinit) struct buffer location = {0};
        location_text_add(&location, arch, &owner->values[i]);
        add_string_field(out, i ? ",{\"name\":" : "{\"name\":", owner->values[i].name);
        add_string_field(out, ",\"type\":", owner->values[i].type_name);
        add_string_field(out, ",\"location\":", buffer_text(&location));
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static void print_site(struct buffer *out, const struct site *site)
{
    const struct object *object = site->object;
    add_string_field(out, "{\"type\":\"site\",\"event\":", site->event);
    add_string_field(out, ",\"kind\":", site_probe_kind(site));
    add_string_field(out, ",\"object\":", object->path);
    if (object->module)
        add_string_field(out, ",\"module\":", object->module);
    if (site->tracepoint)
        add_string_field(out, ",\"tracepoint\":", site->name);
    if (site->marker)
        add_string_field(out, ",\"marker\":", site->marker);
    add_string_field(out, ",\"symbol\":", site->symbol);
    add_number_field(out, ",\"offset\":", site->symbol_offset);
    if (site->shift)
        add_number_field(out, ",\"attach_offset\":", site->symbol_offset + site->shift->distance);
    add_number_field(out, ",\"file_offset\":", site->file_offset);
    if (site->semaphore_offset)
        add_number_field(out, ",\"semaphore_offset\":", site->semaphore_offset);
    buffer_printf(out, ",\"address\":\"0x%" PRIx64 "\"", site->address);
    add_source_line(out, "", site->definition);
    buffer_add_text(out, site->inlined ? ",\"inlined\":true" : ",\"inlined\":false");
    if (site->inlined)
        add_source_line(out, "call_", site->call);
    if (site->guard)
        buffer_add_text(out, ",\"conditional\":true");
    if (site->at_return)
        buffer_add_text(out, ",\"return\":true");
    for (size_t i = 0; i < site->exit_count; i++)
        buffer_printf(out, "%s\"0x%" PRIx64 "\"%s", i ? "," : ",\"exits\":[",
                      site->exits[i].address, i + 1 == site->exit_count ? "]" : "");

    add_clauses(out, site);
    const struct site *printed = site->values_are_keys ? &(struct site){0} : site;
    add_values(out, "args", object->arch, site->marked ? site->marked : printed);
    if (site->values_are_keys)
        add_values(out, "keys", object->arch, site);
    buffer_add_text(out, "}\n");
}

static void print_sites(struct printer *printer, const struct probe *probe)
{
    for (size_t i = 0; i < probe->site_count; i++)
        print_site(printer->out, &probe->sites[i]);
}

const struct format format_json = {
    .name = "json",
    .for_machines = true,
    .sites = print_sites,
    .ready = print_ready,
    .event = print_event,
    .snapshot = json_results_print,
    .summary = print_summary,
};
