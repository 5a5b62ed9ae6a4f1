#include "cli/job.h"

#include "base/system.h"
#include "cli/inputs.h"
#include "cli/lookup.h"
#include "resolve/tracepoint.h"
#include "run/command.h"
#include "run/runtime.h"
#include "run/seccomp.h"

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

static struct resolve_request request_for(struct job *job, const struct probe_spec *spec)
{
    return (struct resolve_request){
        .spec = spec,
        .max_string = (uint32_t)job->options->max_string,
        .will_attach = job->targets.features != NULL,
        .times_returns = job->options->format->times_returns,
        .event_names = &job->event_names,
        .kernel_types = {kernel_types_open, &job->kernel_types},
        .built_ins = &job->built_ins,
    };
}

static struct error *resolve_tracepoint(struct job *job, const struct probe_spec *spec,
                                        struct target_option target)
{
    enum action action = job->options->action;
    if (action != ACTION_TRACE && action != ACTION_DRY_RUN)
        return error_hint(error_at(ERROR_FAILED, spec->point.span,
                                   "a tracepoint is an event already, and needs no definition"),
                          "trace it with -p, or give its name to perf record -e");
    struct tracepoint_search search = {.point = &spec->point,
                                       .most_sites = job->options->max_probes};
    TRY(tracepoint_target_search(&job->tracepoints, &job->targets, target, &search));
    struct resolve_request request = request_for(job, spec);
    request.image = &job->tracepoints.image;
    request.object = &job->tracepoints.object;
    return resolve_tracepoints(&request, &search, &job->tracepoints.kernel, &job->plan);
}

static struct error *resolve_one(struct job *job, const struct probe_spec *spec,
                                 struct target_option target)
{
    if (spec->point.kind == POINT_TRACEPOINT)
        return resolve_tracepoint(job, spec, target);
    struct lookup lookup = {.search = {.point = &spec->point,
                                       .no_inlines = job->options->no_inlines,
                                       .most_sites = job->options->max_probes}};
    TRY(lookup_point(&job->targets, target, job->command_path, &lookup));
    for (size_t i = 0; i < lookup.search.warnings.count; i++)
        strings_add(&job->plan.warnings, &job->plan.arena, lookup.search.warnings.items[i]);
    if (job->targets.features)
        TRY(features_require_probes(job->targets.features, lookup.target->object.kind));
    struct resolve_request request = request_for(job, spec);
    request.seccomp_breaks_uretprobes = spec->point.at_return &&
                                        lookup.target->object.kind != OBJECT_KERNEL &&
                                        seccomp_may_break_uretprobes();
    return resolve_probe(&request, &lookup.findings, &job->plan);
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
    job->built_ins.has_target = options->command != NULL;
    job->built_ins.in_pid_namespace = runtime_is_in_pid_namespace();
    if (options->command)
        TRY(command_find(&job->plan.arena, options->command[0], &job->command_path));
    job->targets.command = job->command_path;
    return NULL;
}

struct error *job_resolve(struct job *job, const struct features *features)
{
    const struct options *options = job->options;
    TRY(job_prepare(job, options, features));
    for (size_t i = 0; i < options->probe_count; i++)
        TRY(inputs_locate(&options->probes[i],
                          resolve_one(job, &job->specs[i], options->probes[i].target)));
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
    return job->options->format->is_exposition ? sink_open_replacing(&job->sink, path) : sink_open(&job->sink, path);
}

void job_deinit(struct job *job)
{
    sink_deinit(&job->sink);
    plan_deinit(&job->plan);
    tracepoint_target_deinit(&job->tracepoints);
    kernel_types_deinit(&job->kernel_types);
    targets_deinit(&job->targets);
}
