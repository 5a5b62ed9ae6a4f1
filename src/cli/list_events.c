/* -l: lists the probe events in tracefs, whoever made them. */
#include "cli/actions.h"

#include "cli/event_table.h"

struct error *action_list_events(const struct options *options)
{
    CLEANUP(job_deinit) struct job job = {0};
    CLEANUP(tracefs_events_close) struct tracefs_events events = {.lock_fd = -1};
    struct event_lines lines;
    TRY(tracefs_events_open(&events, &job.plan.arena));
    TRY(event_lines_read(&events, options->filter, &lines));

    /* Another build's file would name the wrong functions. */
    struct features features;
    features_detect(&features);
    TRY(job_prepare(&job, options, &features));
    if (lines.count == 0)
        report_note(options->verbosity, VERBOSITY_NORMAL,
                    "tracefs has no %sprobe events; -a adds them, and -F lists what can be probed",
                    options->filter ? "such " : "");
    return event_lines_print(&job, &lines);
}
