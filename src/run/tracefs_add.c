#include "run/tracefs_add.h"

#include <string.h>

#include "base/endings.h"
#include "run/refusal.h"

struct addition {
    const struct tracefs_events *events;
    struct tracefs_definitions *done;
    struct kernel_lists lists;
    struct endings endings;
    bool probe_has_site;
};

struct error *tracefs_take_back(const struct tracefs_events *events,
                                const struct tracefs_definitions *definitions, struct error *cause)
{
    struct table seen = {0};
    bool is_clean = true;
    for (size_t i = 0; i < definitions->count; i++) {
        const struct tracefs_definition *added = &definitions->items[i];
        const char *name = arena_printf(events->arena, "%s/%s", added->group, added->event);
        if (!table_add(&seen, events->arena, name, strlen(name)))
            continue;
        struct error *error =
            tracefs_events_remove(events, added->site->object->kind, added->group, added->event);
        if (error)
            error_hint(cause, "%s", error->message);
        is_clean &= !error;
        error_destroy(error);
    }
    return is_clean ? error_hint(cause, "no event was added") : cause;
}

/* The kernel gives one errno for a bad site and a bad value, and tells them apart in its log. */
static struct error *explain_bad_value(const struct addition *addition,
                                       const struct tracefs_definition *definition)
{
    const char *line = definition->line;
    const char *values = strchr(strchr(line, ' ') + 1, ' ');
    size_t index;
    const char *complaint = tracefs_events_complaint(addition->events, line, &index);
    if (!complaint || !values || line + index <= values || index >= strlen(line))
        return NULL;
    return error_hint(error_at(ERROR_FAILED, (struct span){line, index, strcspn(line + index, " ")},
                               "this kernel's tracefs does not take a value of %s: %s",
                               definition->event, complaint),
                      "give it another type, leave it out, or trace with -p");
}

static struct error *add_one(struct addition *addition, struct tracefs_definition definition,
                             bool ends_probe)
{
    struct tracefs_definitions *done = addition->done;
    const struct site *site = definition.site;
    int refusal = 0;
    TRY(tracefs_events_write(addition->events, site->object->kind, definition.line, &refusal));
    bool probe_has_site = addition->probe_has_site || !refusal;
    addition->probe_has_site = probe_has_site && !ends_probe;
    if (!refusal) {
        done->items[done->count++] = definition;
        return NULL;
    }
    TRY(explain_bad_value(addition, &definition));
    if (!refusal_is_about_site(site, refusal) || (ends_probe && !probe_has_site))
        return refusal_error(site, refusal);
    const struct refusal *why = refusal_explain(&addition->lists, site, refusal);
    strings_add(&done->warnings, done->arena, site_untraced_warning(done->arena, site, why->cause));
    return NULL;
}

static struct error *check_not_interrupted(const struct addition *addition)
{
    sigset_t pending;
    sigpending(&pending);
    sigandset(&pending, &pending, &addition->endings.held);
    return sigisemptyset(&pending) ? NULL : error_create(ERROR_FAILED, "interrupted");
}

static struct error *add_all(struct addition *addition)
{
    const struct tracefs_definition *items = addition->done->items;
    size_t count = addition->done->count;
    addition->done->count = 0;
    for (size_t i = 0; i < count; i++) {
        bool ends_probe = i + 1 == count || items[i + 1].site->probe != items[i].site->probe;
        TRY(add_one(addition, items[i], ends_probe));
        TRY(check_not_interrupted(addition));
    }
    return NULL;
}

struct error *tracefs_add(const struct tracefs_events *events,
                          struct tracefs_definitions *definitions)
{
    struct addition addition = {.events = events, .done = definitions};
    endings_hold(&addition.endings);
    struct error *error = add_all(&addition);
    if (error)
        error = tracefs_take_back(events, definitions, error);
    endings_release(&addition.endings);
    kernel_lists_deinit(&addition.lists);
    return error;
}
