/* -d: deletes probe events from tracefs. */
#include "cli/actions.h"

#include "cli/event_table.h"

/* A misspelt name stops the command before anything is deleted. */
static struct error *check_names(const struct options *options, const struct tracefs_events *events)
{
    for (size_t i = 0; i < options->deletions.count; i++) {
        const char *text = options->deletions.items[i];
        const struct filter *filter = NULL;
        struct event_lines lines;
        TRY(filter_widen(&filter, events->arena, text));
        TRY(event_lines_read(events, filter, &lines));
        if (lines.count == 0)
            return error_hint(error_create(ERROR_FAILED, "no probe event matches '%s'", text),
                              "xprobe -l lists them; give EVENT or GROUP:EVENT, or a glob");
    }
    return NULL;
}

struct error *action_delete_events(const struct options *options, int *exit_status)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    CLEANUP(tracefs_events_close) struct tracefs_events events = {.lock_fd = -1};
    struct event_lines lines;
    struct table seen = {0};
    TRY(tracefs_events_open(&events, &arena));
    TRY(tracefs_events_lock(&events));
    TRY(check_names(options, &events));
    TRY(event_lines_read(&events, options->filter, &lines));

    for (size_t i = 0; i < lines.count; i++) {
        const struct definition_line *line = &lines.items[i];
        const char *name = arena_printf(&arena, "%s:%s", line->group, line->event);
        if (!table_add(&seen, &arena, name, strlen(name)))
            continue;
        struct error *error =
            options->dry_run
                ? NULL
                : tracefs_events_remove(&events, event_line_kind(line), line->group, line->event);
        if (error)
            *exit_status = report_error(error);
        else
            report_note(options->verbosity, options->dry_run ? VERBOSITY_QUIET : VERBOSITY_NORMAL,
                        "%s %s", options->dry_run ? "would delete" : "deleted", name);
    }
    return NULL;
}
