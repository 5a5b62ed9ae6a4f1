/* -n: prints each site and where its values live, and attaches nothing. */
#include "cli/actions.h"

#include "cli/job.h"

struct error *action_dry_run(const struct options *options)
{
    CLEANUP(job_deinit) struct job job = {0};
    TRY(job_parse(&job, options));
    TRY(job_resolve(&job, NULL));
    TRY(job_open_output(&job));
    report_warnings(&job.plan.warnings);
    struct printer printer = {.out = &job.sink.pending};
    for (size_t i = 0; i < job.plan.probe_count; i++)
        options->format->sites(&printer, job.plan.probes[i]);
    return sink_finish(&job.sink);
}
