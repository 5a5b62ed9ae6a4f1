/* The text format, for people. */
#include "output/format.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/system.h"
#include "output/location_text.h"
#include "output/stack_text.h"
#include "output/text_results.h"
#include "output/value_text.h"

enum {
    GAP = 2,
    TIME_WIDTH = sizeof "12:04:11.204518" - 1,
    COMM_WIDTH = RECORD_COMM_SIZE - 1,
    PID_WIDTH = 7,
};

/* Pads what was added since `start` to `width`, and adds the gap between columns. */
static void end_column(struct buffer *out, size_t start, size_t width)
{
    size_t used = utf8_count_characters(out->data + start, out->length - start);
    buffer_repeat(out, ' ', GAP + (used < width ? width - used : 0));
}

static void add_column(struct buffer *out, const char *text, size_t length, size_t width)
{
    size_t start = out->length;
    escape_plain(out, text, length);
    end_column(out, start, width);
}

static void add_text_column(struct buffer *out, const char *text, size_t width)
{
    add_column(out, text, strlen(text), width);
}

static void add_time_of_day(struct printer *printer, int64_t monotonic_ns)
{
    int64_t rest_ns = printer_add_clock(printer, printer->out, monotonic_ns);
    /* A leading 1 keeps the zeros, and then makes way for the point. */
    size_t point = printer->out->length;
    buffer_add_signed(printer->out, (NS_PER_SECOND + rest_ns) / 1000);
    printer->out->data[point] = '.';
    buffer_repeat(printer->out, ' ', GAP);
}

static void print_ready(struct printer *printer, size_t site_count)
{
    (void)site_count;
    if (!plan_sends_events(printer->plan))
        return;
    screen_ink(&printer->screen, printer->out, INK_HEADING);
    add_text_column(printer->out, "TIME", TIME_WIDTH);
    add_text_column(printer->out, "COMM", COMM_WIDTH);
    add_text_column(printer->out, "PID", PID_WIDTH);
    buffer_add_text(printer->out, "EVENT");
    screen_ink(&printer->screen, printer->out, INK_PLAIN);
    buffer_add_char(printer->out, '\n');
    printer->has_printed = true;
}

static const struct buffer *line_start(struct printer *printer, const struct site *site,
                                       const struct record *record)
{
    struct line_start *start =
        &printer->line_starts[record->cpu % ARRAY_LENGTH(printer->line_starts)];
    struct buffer *out = &start->text;
    if (start->site == site && start->pid == record->pid &&
        memcmp(start->comm, record->comm, sizeof start->comm) == 0)
        return out;
    start->site = site;
    start->pid = record->pid;
    memcpy(start->comm, record->comm, sizeof start->comm);
    out->length = 0;
    add_column(out, record->comm, strnlen(record->comm, sizeof record->comm), COMM_WIDTH);
    size_t pid_start = out->length;
    buffer_add_unsigned(out, record->pid);
    end_column(out, pid_start, PID_WIDTH);
    screen_add(&printer->screen, out, INK_EVENT, site->event);
    return out;
}

static void print_event(struct printer *printer, const struct site *site,
                        const struct record *record)
{
    struct buffer *out = printer->out;
    add_time_of_day(printer, (int64_t)record->time_ns);
    const struct buffer *start = line_start(printer, site, record);
    buffer_add(out, start->data, start->length);
    size_t shown = 0;
    for (const struct value *value = site->values; value < site->values + site->value_count;
         value++) {
        if (value_is_stack(value))
            continue;
        if (shown++)
            buffer_add_char(out, ' ');
        else
            buffer_repeat(out, ' ', GAP);
        value_text_add_named(out, printer, value, record);
    }
    buffer_add_char(out, '\n');
    if (shown < site->value_count)
        stack_add_lines(out, printer, site, record);
}

static void add_source_line(struct buffer *out, const char *label, struct source_line source)
{
    if (!source.file)
        return;
    buffer_add_text(out, label);
    escape_name(out, source.file);
    buffer_printf(out, ":%u", source.line);
}

static void print_clause(struct buffer *out, const struct site *site, const char *name,
                         const struct fetch *fetch)
{
    CLEANUP(buffer_deinit) struct buffer location = {0};
    location_text_add(&location, site->object->arch, &(struct value){.fetch = fetch});
    buffer_repeat(out, ' ', GAP + GAP);
    add_text_column(out, name, 0);
    escape_name(out, buffer_text(&location));
    buffer_add_char(out, '\n');
}

static void print_values(struct buffer *out, const char *prefix, const struct arch *arch,
                         const struct site *owner)
{
    size_t name_width = 0;
    size_t type_width = 0;
    for (size_t i = 0; i < owner->value_count; i++) {
        name_width = LARGER(name_width, strlen(owner->values[i].name));
        type_width = LARGER(type_width, strlen(owner->values[i].type_name));
    }
    for (size_t i = 0; i < owner->value_count; i++) {
        CLEANUP(buffer_deinit) struct buffer location = {0};
        location_text_add(&location, arch, &owner->values[i]);
        buffer_repeat(out, ' ', GAP + GAP);
        buffer_add_text(out, prefix);
        add_text_column(out, owner->values[i].name, name_width);
        add_text_column(out, owner->values[i].type_name, type_width);
        escape_name(out, buffer_text(&location));
        buffer_add_char(out, '\n');
    }
}

static void print_site(struct buffer *out, const struct site *site)
{
    buffer_repeat(out, ' ', GAP);
    escape_name(out, site->name);
    if (site->object->module) {
        buffer_add_text(out, " [");
        escape_name(out, site->object->module);
        buffer_add_char(out, ']');
    }
    if (site->marker) {
        buffer_add_text(out, "  %");
        escape_name(out, site->marker);
    }
    add_source_line(out, "  ", site->definition);
    buffer_add_text(out, site->semaphore_offset ? ", with a semaphore" : "");
    buffer_add_text(out, site->inlined ? ", inlined" : "");
    add_source_line(out, " at ", site->call);
    buffer_add_text(out, site->guard ? ", when this branch leads into it" : "");
    if (site->shift)
        buffer_printf(out, ", attached at +%" PRIu64, site->symbol_offset + site->shift->distance);
    if (site->exit_count)
        buffer_printf(out, ", left through %zu probed instruction%s", site->exit_count,
                      site->exit_count == 1 ? "" : "s");
    buffer_add_char(out, '\n');

    if (site->filter)
        print_clause(out, site, "if", site->filter);
    for (size_t i = 0; i < site->operand_count; i++) {
        if (site->operands[i])
            print_clause(out, site, site->probe->aggregate->measures[i].text, site->operands[i]);
    }
    if (site->mark_key)
        print_clause(out, site, "mark", site->mark_key);
    if (site->marked)
        print_values(out, "", site->object->arch, site->marked);
    print_values(out, site->values_are_keys ? "by " : "", site->object->arch, site);
}

/* Where a function's returns are caught in both ways, each is a kind of uprobe. */
static const char *kind_of_probe(const struct probe *probe)
{
    for (size_t i = 0; i < probe->site_count; i++) {
        if (probe->sites[i].exit_count)
            return site_probe_kind(&probe->sites[i]);
    }
    return site_probe_kind(probe->sites);
}

static void print_sites(struct printer *printer, const struct probe *probe)
{
    struct buffer *out = printer->out;
    escape_name(out, probe->event);
    buffer_printf(out, ": %zu %s site%s in ", probe->site_count, kind_of_probe(probe),
                  probe->site_count == 1 ? "" : "s");
    escape_name(out, probe->object->path);
    buffer_add_char(out, '\n');
    for (size_t i = 0; i < probe->site_count; i++)
        print_site(out, &probe->sites[i]);
}

const struct format format_text = {
    .name = "text",
    .sites = print_sites,
    .ready = print_ready,
    .event = print_event,
    .snapshot = text_results_print,
};
