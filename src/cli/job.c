#include "cli/job.h"

#include "base/system.h"
#include "cli/inputs.h"
#include "run/command.h"
#include "run/runtime.h"

struct error *job_parse(struct job *job, const struct options *options)
{
    struct arena *arena = &job->plan.arena;
    job->options = options;
    job->specs = arena_alloc(arena, options->probe_count * sizeof *job->specs);
    for (size_t i = 0; i < options->probe_count; i++)
        TRY(inputs_locate(&options->probes[i],
                          spec_parse(arena, options->probes[i].text, &job->specs[i])));
    return NULL;
}

struct error *job_prepare(struct job *job, const struct options *options,
                          const struct features *features)
{
    job->options = options;
    job->targets.vmlinux = options->vmlinux;
    job->targets.kallsyms = options->kallsyms;
    job->targets.paths = &options->paths;
    job->targets.features = features;
    job->kernel_types.targets = &job->targets;
    job->built_ins.has_target =
        options->command || options->scope.pids.count || options->scope.container;
    job->built_ins.in_pid_namespace = runtime_is_in_pid_namespace();
    if (options->command)
        TRY(command_find(&job->plan.arena, options->command[0], &job->command_path));
    job->targets.command = job->command_path;
    job->targets.verbosity = options->verbosity;
    TRY(trace_scope_init(&job->scope, options));
    if (job->scope.view.title)
        targets_take_view(&job->targets, &job->scope.view);
    return NULL;
}

struct error *job_open_output(struct job *job)
{
    const char *path = job->options->output;
    if (path && (targets_include(&job->targets, path) ||
                 (job->command_path && files_are_same(path, job->command_path))))
        return error_hint(
            error_create(ERROR_FAILED, "-o %s would overwrite the traced code or its DWARF", path),
            "give -o another file");
    return job->options->format->is_exposition ? sink_open_replacing(&job->sink, path)
                                               : sink_open(&job->sink, path);
}

void job_deinit(struct job *job)
{
    sink_deinit(&job->sink);
    plan_deinit(&job->plan);
    tracepoint_target_deinit(&job->tracepoints);
    kernel_types_deinit(&job->kernel_types);
    targets_deinit(&job->targets);
    trace_scope_deinit(&job->scope);
}
