/* Folded stacks, `frame;frame count`, which flame graphs are drawn from. */
#include "output/format.h"

#include "base/escape.h"
#include "base/text.h"
#include "output/numbers.h"
#include "output/reading.h"
#include "output/stack_text.h"
#include "output/value_text.h"

static void replace_semicolons(struct buffer *out)
{
    for (size_t i = 0; i < out->length; i++)
        out->data[i] = (char)(out->data[i] == ';' ? ':' : out->data[i]);
}

/* flamegraph.pl takes "worker 12 5" for the frame "worker" with two counts to compare. */
static void join_final_number(struct buffer *path)
{
    size_t at = path->length;
    while (at && path->data[at - 1] == ' ')
        at--;
    size_t end = at;
    while (at && strchr(TEXT_DIGITS ".", path->data[at - 1]))
        at--;
    if (at && at < end && path->data[at - 1] == ' ')
        path->data[at - 1] = '_';
}

static void add_event(struct buffer *path, const char *event)
{
    escape_name(path, event);
    replace_semicolons(path);
}

static void add_part(struct buffer *out, const struct printer *printer, const struct value *value,
                     const struct record *record)
{
    CLEANUP(buffer_deinit) struct buffer part = {0};
    struct reading reading =
        value_is_stack(value) ? reading_of(value, record) : (struct reading){0};
    if (value_is_stack(value) && reading.status == STATUS_OK) {
        stack_add_joined(&part, printer_stack(printer, reading.low), false);
    } else {
        value_text_add_plain(&part, printer, value, record);
        replace_semicolons(&part);
        buffer_add_text(&part, part.length ? "" : "\"\"");
    }
    buffer_add_text(out, out->length && part.length ? ";" : "");
    buffer_add_text(out, buffer_text(&part));
}

static int depth_of(const struct value *value)
{
    return !value_is_stack(value) ? 0 : value->style == STYLE_USER_STACK ? 1 : 2;
}

/* Plain values are the outermost frames, and the kernel's stack stands on the user's. */
static void add_path(struct buffer *path, const struct printer *printer, const char *event,
                     const struct site *site, const struct record *record)
{
    size_t printing = 0;
    for (size_t i = 0; i < printer->plan->probe_count && printing < 2; i++)
        printing += printer->plan->probes[i]->sends_events || printer->plan->probes[i]->aggregate;
    if (printing > 1)
        add_event(path, event);
    for (int depth = 0; depth <= 2; depth++) {
        for (size_t i = 0; i < site->value_count; i++) {
            if (depth_of(&site->values[i]) == depth)
                add_part(path, printer, &site->values[i], record);
        }
    }
    if (!path->length)
        add_event(path, event);
    join_final_number(path);
}

static void print_event(struct printer *printer, const struct site *site,
                        const struct record *record)
{
    CLEANUP(buffer_deinit) struct buffer path = {0};
    add_path(&path, printer, site->event, site, record);
    buffer_printf(printer->out, "%s 1\n", buffer_text(&path));
}

struct line {
    const char *path;
    struct result result;
};

static void merge(struct result *into, const struct result *result)
{
    into->min = into->count ? SMALLER(into->min, result->min) : result->min;
    into->max = into->count ? LARGER(into->max, result->max) : result->max;
    into->sum += result->sum;
    into->count += result->count;
}

/* Stacks that differ only in their offsets make one line. */
static void print_results(struct printer *printer, const struct results *results)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct table by_path = {0};
    struct line *lines = arena_alloc(&arena, results->group_count * sizeof *lines);
    for (size_t i = 0; i < results->group_count; i++) {
        const struct group *group = &results->groups[i];
        if (!group->results->count)
            continue;
        CLEANUP(buffer_deinit) struct buffer path = {0};
        add_path(&path, printer, results->probe->event, group->site, group->key);
        void **known = table_at(&by_path, &arena, path.data, path.length);
        struct line *line = *known ? *known : &lines[by_path.count - 1];
        if (!*known)
            line->path = arena_strdup(&arena, buffer_text(&path));
        *known = line;
        merge(&line->result, group->results);
    }
    for (size_t i = 0; i < by_path.count; i++) {
        buffer_printf(printer->out, "%s ", lines[i].path);
        number_add(printer->out,
                   result_value(results->probe->aggregate->measures->verb, &lines[i].result));
        buffer_add_char(printer->out, '\n');
    }
}

static void print_snapshot(struct printer *printer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->aggregate_count; i++)
        print_results(printer, &snapshot->aggregates[i]);
}

const struct format format_folded = {
    .name = "folded",
    .for_machines = true,
    .event = print_event,
    .snapshot = print_snapshot,
};
