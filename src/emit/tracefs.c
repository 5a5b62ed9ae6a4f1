#include "emit/tracefs.h"

#include "base/buffer.h"
#include "emit/tracefs_names.h"

/* From the kernel's trace_probe.h and trace.c. */
enum {
    MOST_FIELDS = 128,
    LONGEST_LINE = 4094,
};

struct fields {
    struct buffer text;      /* " NAME=FETCH:TYPE" for each */
    struct buffer signature; /* their names and types */
    struct strings names;
};

static void fields_deinit(struct fields *fields)
{
    buffer_deinit(&fields->text);
    buffer_deinit(&fields->signature);
}

static struct error *offer_tracing(struct error *error)
{
    return error_hint(error, "xprobe can trace it itself: use -p instead");
}

static struct error *add_field(struct tracefs_definitions *definitions,
                               const struct tracefs_request *request, const struct site *site,
                               size_t index, struct table *left_out, struct fields *fields)
{
    struct arena *arena = definitions->arena;
    const struct value *value = &site->values[index];
    const struct tracefs_argument *argument = &request->arguments[value->argument];
    struct tracefs_operand operand;
    const char *refusal =
        tracefs_operand_of(arena, site, request->namer, value, argument->type_was_chosen, &operand);
    if (!refusal) {
        const char *name =
            tracefs_field_name(arena, site, index, argument->type_suffix, &fields->names);
        buffer_printf(&fields->text, " %s=%s:%s", name, operand.fetch, operand.type);
        buffer_printf(&fields->signature, " %s:%s", name, operand.type);
        return NULL;
    }
    if (!argument->is_list)
        return error_hint(error_at(ERROR_FAILED, argument->span,
                                   "tracefs cannot read '%s' at %s: %s", value->name, site->name,
                                   refusal),
                          "leave it out, or trace with -p instead");
    if (table_add(left_out, arena, value->name, strlen(value->name)))
        strings_add(&definitions->warnings, arena,
                    arena_printf(arena,
                                 "%s: '%s' is left out where tracefs cannot read it, as at %s: %s",
                                 site->event, value->name, site->name, refusal));
    return NULL;
}

static struct error *check_name_is_free(const struct tracefs_definitions *definitions,
                                        const struct site *site, const char *group)
{
    const char *event = tracefs_event_name(definitions->arena, site->event, 0);
    const char *name = arena_printf(definitions->arena, "%s/%s", group, event);
    if (definitions->may_rename || !table_has(&definitions->existing, name, strlen(name)))
        return NULL;
    return error_hint(
        error_create(ERROR_FAILED, "the event %s:%s exists already", group, event),
        "choose another name with NAME=POINT, or add -f to get a numbered one; -d deletes a probe's event");
}

/* The kernel adds a line to an event of the same name if it has the same fields and a new place.
 * Any other line needs a name of its own. */
static const char *claim_event(struct tracefs_definitions *definitions, const struct site *site,
                               const char *group, const char *place, const char *signature)
{
    struct arena *arena = definitions->arena;
    char *claim = arena_printf(arena, "%p %s%s", (const void *)site->probe, site->event, signature);
    unsigned first_free = 0;
    for (unsigned repeat = 0;; repeat++) {
        const char *event = tracefs_event_name(arena, site->event, repeat);
        const char *key = arena_printf(arena, "%s/%s %s", group, event, place);
        if (table_has(&definitions->existing, key, strcspn(key, " "))) {
            first_free += first_free == repeat;
            continue;
        }
        void **owner = table_at(&definitions->events, arena, key, strcspn(key, " "));
        if (!*owner)
            *owner = claim;
        if (strcmp(*owner, claim) != 0 || !table_add(&definitions->places, arena, key, strlen(key)))
            continue;
        if (repeat > first_free &&
            table_add(&definitions->renamed, arena, site->event, strlen(site->event)))
            strings_add(
                &definitions->warnings, arena,
                arena_printf(
                    arena,
                    "%s: tracefs cannot keep all its sites under that name, so enable %s and any later ones too",
                    site->event, event));
        return event;
    }
}

static struct error *check_site(const struct site *site)
{
    if (site->tracepoint)
        return offer_tracing(error_create(ERROR_FAILED, "%s:%s is an event in tracefs already",
                                          site->tracepoint->group, site->tracepoint->name));
    if (site->uretprobe_hazard)
        return offer_tracing(error_create(ERROR_FAILED,
                                          "tracefs's return probe on %s could harm the program: %s",
                                          site->symbol, site->uretprobe_hazard));
    if (site->guard)
        return offer_tracing(error_create(
            ERROR_FAILED,
            "tracefs cannot probe %s at %s: a hit there counts only if a jump goes one way, and tracefs has no conditions",
            site->event, site->name));
    return NULL;
}

static struct error *define_site(struct tracefs_definitions *definitions,
                                 const struct tracefs_request *request, const struct site *site,
                                 struct table *left_out)
{
    struct arena *arena = definitions->arena;
    const char *group = tracefs_event_name(
        arena, request->group ? request->group : tracefs_default_group(arena, site), 0);
    TRY(check_site(site));
    CLEANUP(fields_deinit) struct fields fields = {0};
    for (size_t i = 0; i < site->value_count; i++)
        TRY(add_field(definitions, request, site, i, left_out, &fields));

    const char *place;
    TRY(tracefs_site_place(arena, site, request->namer, &place));
    TRY(check_name_is_free(definitions, site, group));
    const char *event =
        claim_event(definitions, site, group, place, buffer_text(&fields.signature));
    const char *line = arena_printf(arena, "%c:%s/%s %s%s", site->at_return ? 'r' : 'p', group,
                                    event, place, buffer_text(&fields.text));
    if (fields.names.count > MOST_FIELDS || strlen(line) > LONGEST_LINE)
        return offer_tracing(error_create(
            ERROR_FAILED,
            "%s at %s is too long for tracefs, which takes %d values and %d characters",
            site->event, site->name, MOST_FIELDS, LONGEST_LINE));
    definitions->items =
        arena_grow(arena, definitions->items, definitions->count, sizeof *definitions->items);
    definitions->items[definitions->count++] =
        (struct tracefs_definition){site, group, event, line};
    return NULL;
}

struct error *tracefs_define(struct tracefs_definitions *definitions,
                             const struct tracefs_request *request)
{
    const struct probe *probe = request->probe;
    struct table left_out = {0};
    for (size_t i = 0; i < probe->site_count; i++)
        TRY(define_site(definitions, request, &probe->sites[i], &left_out));
    return NULL;
}
