#include "cli/event_table.h"

#include "base/escape.h"
#include "cli/event_place.h"
#include "output/json_record.h"

enum {
    NAME_COLUMN_WIDTH = 20 /* as in perf */
};

void event_lines_add(struct event_lines *lines, struct arena *arena, enum object_kind kind,
                     const char *text)
{
    lines->items = arena_grow(arena, lines->items, lines->count, sizeof *lines->items);
    lines->count +=
        definition_line_parse(arena, text, kind == OBJECT_PROGRAM, &lines->items[lines->count]);
}

struct error *event_lines_read(const struct tracefs_events *events, const struct filter *filter,
                               struct event_lines *lines)
{
    static const enum object_kind kinds[] = {OBJECT_KERNEL, OBJECT_PROGRAM};
    struct event_lines all = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
        struct strings texts;
        TRY(tracefs_events_read(events, kinds[i], &texts));
        for (size_t j = 0; j < texts.count; j++)
            event_lines_add(&all, events->arena, kinds[i], texts.items[j]);
    }
    *lines = (struct event_lines){.items = all.items};
    for (size_t i = 0; i < all.count; i++) {
        const struct definition_line *line = &all.items[i];
        const char *name = arena_printf(events->arena, "%s:%s", line->group, line->event);
        if (!filter || filter_accepts_event(filter, name))
            lines->items[lines->count++] = *line;
    }
    return NULL;
}

static void print_json(struct buffer *out, const struct definition_line *line,
                       struct description place)
{
    static const char *const kinds[2][2] = {{"kprobe", "kretprobe"}, {"uprobe", "uretprobe"}};
    json_begin(out, "tracefs_event");
    json_text(out, "kind", kinds[line->path != NULL][line->at_return]);
    json_text(out, "group", line->group);
    json_text(out, "event", line->event);
    json_text(out, "point", place.point);
    json_text(out, "file", place.file);
    json_text(out, "object", line->path ? line->path : line->module);
    json_open(out, "args", '[');
    for (size_t i = 0; i < line->fields.count; i++)
        json_text(out, NULL, line->fields.items[i]);
    buffer_add_char(out, ']');
    json_text(out, "definition", line->text);
    json_end(out);
}

static const char *row_text(struct arena *arena, const struct definition_line *line,
                            struct description place)
{
    CLEANUP(buffer_deinit) struct buffer row = {0};
    const char *object = line->path ? line->path : line->module;
    buffer_printf(&row, "  %-*s (on %s%s", NAME_COLUMN_WIDTH,
                  arena_printf(arena, "%s:%s", line->group, line->event),
                  place.point ? place.point : line->place, line->at_return ? "%return" : "");
    if (place.file)
        buffer_printf(&row, "@%s", place.file);
    if (object && place.point)
        buffer_printf(&row, " in %s", object);
    for (size_t i = 0; i < line->fields.count; i++)
        buffer_printf(&row, "%s %s", i ? "" : " with", line->fields.items[i]);
    return arena_printf(arena, "%s)", buffer_text(&row));
}

static void print_rows(struct buffer *out, struct arena *arena, const struct strings *rows)
{
    struct table counts = {0};
    for (size_t i = 0; i < rows->count; i++) {
        void **count = table_at(&counts, arena, rows->items[i], strlen(rows->items[i]));
        *count = *count ? *count : arena_alloc(arena, sizeof(size_t));
        ++*(size_t *)*count;
    }
    for (size_t i = 0; i < rows->count; i++) {
        size_t *count = table_get(&counts, rows->items[i], strlen(rows->items[i]));
        if (*count == 0)
            continue;
        escape_name(out, rows->items[i]);
        if (*count > 1)
            buffer_printf(out, "  %zu sites", *count);
        buffer_add_char(out, '\n');
        *count = 0;
    }
}

struct error *event_lines_print(struct job *job, const struct event_lines *lines)
{
    struct arena *arena = &job->plan.arena;
    struct event_placer placer = {.targets = &job->targets};
    struct description *places = arena_alloc(arena, lines->count * sizeof *places);
    for (size_t i = 0; i < lines->count; i++)
        places[i] = event_place(&placer, &lines->items[i]);

    TRY(job_open_output(job));
    struct strings rows = {0};
    for (size_t i = 0; i < lines->count; i++) {
        if (job->options->format == &format_json)
            print_json(&job->sink.pending, &lines->items[i], places[i]);
        else
            strings_add(&rows, arena, row_text(arena, &lines->items[i], places[i]));
    }
    print_rows(&job->sink.pending, arena, &rows);
    return sink_finish(&job->sink);
}
