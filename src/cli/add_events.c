/* -a: makes probes into tracefs events, for perf record and ftrace. */
#include "cli/actions.h"

#include "cli/definitions.h"
#include "cli/event_table.h"
#include "run/tracefs_add.h"

static struct error *reserve_names(struct tracefs_events *events, bool will_change,
                                   struct tracefs_definitions *definitions)
{
    struct strings names;
    if (will_change)
        TRY(tracefs_events_lock(events));
    TRY(tracefs_events_names(events, &names));
    for (size_t i = 0; i < names.count; i++)
        table_add(&definitions->existing, events->arena, names.items[i], strlen(names.items[i]));
    return NULL;
}

static struct error *print(struct job *job, const struct tracefs_definitions *definitions)
{
    struct event_lines lines = {0};
    for (size_t i = 0; i < definitions->count; i++)
        event_lines_add(&lines, definitions->arena, definitions->items[i].site->object->kind,
                        definitions->items[i].line);
    report_warnings(&job->plan.warnings);
    report_warnings(&definitions->warnings);
    return event_lines_print(job, &lines);
}

/* It needs no privileges, and without them cannot tell which names are taken. */
static struct error *rehearse(struct job *job, struct tracefs_events *events,
                              struct tracefs_definitions *definitions)
{
    TRY(job_resolve(job, NULL));
    struct error *error = tracefs_events_open(events, definitions->arena);
    error_destroy(error ? error : reserve_names(events, false, definitions));
    TRY(definitions_make(job, definitions));
    TRY(print(job, definitions));
    report_note(job->options->verbosity, VERBOSITY_NORMAL, "no event was added, because of -n");
    return NULL;
}

static struct error *add(struct job *job, struct tracefs_events *events,
                         struct tracefs_definitions *definitions)
{
    struct features features;
    features_detect(&features);
    TRY(tracefs_events_open(events, definitions->arena));
    TRY(job_resolve(job, &features));
    TRY(reserve_names(events, true, definitions));
    TRY(definitions_make(job, definitions));
    TRY(tracefs_add(events, definitions));

    struct error *error = print(job, definitions);
    if (error)
        return tracefs_take_back(events, definitions, error);
    const struct tracefs_definition *first = definitions->items;
    report_note(job->options->verbosity, VERBOSITY_NORMAL,
                "record with: perf record -e %s:%s -aR sleep 1; delete with: xprobe -d %s:%s",
                first->group, first->event, first->group, first->event);
    return NULL;
}

struct error *action_add_events(const struct options *options)
{
    CLEANUP(job_deinit) struct job job = {0};
    CLEANUP(tracefs_events_close) struct tracefs_events events = {.lock_fd = -1};
    struct tracefs_definitions definitions = {.arena = &job.plan.arena,
                                              .may_rename = options->force};
    TRY(job_parse(&job, options));
    return options->dry_run ? rehearse(&job, &events, &definitions)
                            : add(&job, &events, &definitions);
}
