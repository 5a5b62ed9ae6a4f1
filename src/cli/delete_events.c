/* -d: deletes probe events from tracefs. */
#include "cli/actions.h"

#include <errno.h>

#include "cli/event_table.h"
#include "run/bpf_calls.h"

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

/* `event` is the first of its lines. */
static struct event_lines sites_of(struct arena *arena, const struct event_lines *lines,
                                   const struct definition_line *event)
{
    struct event_lines sites = {.items = arena_grow(arena, NULL, 0, sizeof *event), .count = 1};
    sites.items[0] = *event;
    for (const struct definition_line *line = event + 1; line < lines->items + lines->count;
         line++) {
        if (strcmp(line->event, event->event) != 0 || strcmp(line->group, event->group) != 0)
            continue;
        sites.items = arena_grow(arena, sites.items, sites.count, sizeof *sites.items);
        sites.items[sites.count++] = *line;
    }
    return sites;
}

/* Most kernels delete all sites but the last before they notice that an event is in use. They free
 * a uprobe's without stopping it, and the next hit runs through freed memory. */
static struct error *check_is_idle(const struct tracefs_events *events, struct event_lines sites)
{
    const struct definition_line *first = sites.items;
    if (tracefs_events_is_enabled(events, first->group, first->event))
        return tracefs_events_in_use(events, first->group, first->event);
    for (const struct definition_line *site = first; site < first + sites.count; site++) {
        if (!site->path || !perf_uprobe_is_active(site->path, site->offset, site->semaphore))
            return NULL;
    }
    return error_hint(tracefs_events_in_use(events, first->group, first->event),
                      "or stop the tool that has other probes on the same instructions");
}

/* Nothing shows beforehand that perf has a kprobe's event open. A uprobe is never put back: the
 * kernel would not start it, yet stop it with the others. */
static struct error *put_back(const struct tracefs_events *events, struct event_lines sites,
                              struct error *cause)
{
    struct strings left;
    error_destroy(tracefs_events_read(events, event_line_kind(sites.items), &left));
    for (const struct definition_line *site = sites.items; site < sites.items + sites.count;
         site++) {
        if (strings_have(left, site->text))
            continue;
        int refusal = EPERM;
        if (!site->path)
            error_destroy(tracefs_events_write(events, OBJECT_KERNEL, site->text, &refusal));
        if (refusal)
            error_hint(cause, "the kernel has dropped its site at %s", site->place);
    }
    return cause;
}

static struct error *delete_event(const struct tracefs_events *events, struct event_lines sites)
{
    const struct definition_line *first = sites.items;
    if (sites.count > 1)
        TRY(check_is_idle(events, sites));
    struct error *error =
        tracefs_events_remove(events, event_line_kind(first), first->group, first->event);
    return error && sites.count > 1 ? put_back(events, sites, error) : error;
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
            options->dry_run ? NULL : delete_event(&events, sites_of(&arena, &lines, line));
        if (error)
            *exit_status = report_error(error);
        else
            report_note(options->verbosity, options->dry_run ? VERBOSITY_QUIET : VERBOSITY_NORMAL,
                        "%s %s", options->dry_run ? "would delete" : "deleted", name);
    }
    return NULL;
}
