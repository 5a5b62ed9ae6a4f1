/* -p: attaches the probes, and starts the trace and the COMMAND. */
#include "cli/actions.h"

#include "base/system.h"
#include "cli/attached.h"
#include "cli/ending.h"
#include "cli/job.h"
#include "cli/kernel_target.h"
#include "cli/progress.h"
#include "cli/stream.h"
#include "image/debuginfod.h"
#include "plan/own_names.h"
#include "run/command.h"

static struct error *start_command(const struct job *job, struct tracer *tracer,
                                   struct watch *watch, const struct command_heritage *heritage,
                                   struct command *command)
{
    struct command_setup setup = {
        .path = job->command_path,
        .arguments = job->options->command,
        .stdout_to_stderr = job->options->format->for_machines && sink_is_stdout(&job->sink),
        .heritage = *heritage,
        .shared_pid = &tracer->runtime.control->target_pid,
    };
    TRY(command_start(command, &setup));
    watch_add_command(watch, command->pidfd);
    return NULL;
}

static struct error *run(struct job *job, struct tracer *tracer, struct file_watch *files,
                         const struct command_heritage *heritage, int *exit_status)
{
    CLEANUP(watch_deinit) struct watch watch = WATCH_CLOSED;
    TRY(watch_init(&watch, tracer->runtime.ring_fd));
    CLEANUP(stream_deinit)
    struct stream stream = {.options = job->options,
                            .plan = &job->plan,
                            .tracer = tracer,
                            .sink = &job->sink,
                            .watch = &watch,
                            .files = files};
    TRY(module_watch_init(&stream.modules, &job->targets, &job->plan));
    TRY(stack_names_init(&stream.stacks, tracer, &job->targets, job->command_path != NULL));
    stream.stacks.user.no_demangle = job->options->no_demangle;
    TRY(scope_watch_init(&stream.scope, &job->scope, &job->targets, tracer));
    watch_add_news(&watch, stream.scope.exits_fd);
    if (job->scope.held_count)
        tracer->runtime.control->target_pid = job->scope.held[0].pid;
    TRY(stream_enable(&stream));
    /* Scripts wait for these lines, so every hit after them must count. */
    const char *scope = trace_scope_describe(&job->scope);
    if (scope)
        report_note(job->options->verbosity, VERBOSITY_NORMAL, "counting only %s", scope);
    attached_report(job, tracer);
    TRY(stream_announce(&stream));
    CLEANUP(command_deinit) struct command command = {0};
    if (job->command_path && !files->write)
        TRY(start_command(job, tracer, &watch, heritage, &command));

    return trace_to_its_end(job, &stream, &command, exit_status);
}

/* The running kernel's, if resolving has read them. */
static const struct kallsyms *kallsyms_at_hand(struct job *job)
{
    const struct target *kernel = job->targets.kernel;
    const struct kallsyms *kallsyms = NULL;
    if (kernel && kernel->image->is_from_kallsyms && !job->options->kallsyms)
        error_destroy(targets_kallsyms(&job->targets, &kallsyms));
    return kallsyms;
}

/* Whether the options about the output suit what the probes give. */
static struct error *check_output(const struct job *job)
{
    const struct options *options = job->options;
    bool has_events = false;
    bool has_aggregates = false;
    for (size_t i = 0; i < options->probe_count; i++) {
        const struct probe_spec *spec = &job->specs[i];
        if (!spec_has_actions(spec) && !options->format->event)
            return error_hint(error_at(ERROR_USAGE, spec->point.span, "--format %s has no events",
                                       options->format->name),
                              "give the probe an action, such as => count()");
        has_events |= !spec_has_actions(spec);
        has_aggregates |= spec->action_count > 0;
    }
    if (options->count && !has_events && !(has_aggregates && options->interval_ns))
        return error_hint(
            error_create(ERROR_USAGE, "-c counts events, and a probe with => sends none"),
            "stop with --for 10s, or add -i 1s, and -c counts the intervals");
    if (!has_aggregates && (options->interval_ns || options->top || options->cumulative))
        report_warning(
            "-i, --cumulative and --top are for aggregates, such as => count(), and no probe has one");
    return NULL;
}

static size_t count_sites(const struct plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->probe_count; i++)
        count += plan->probes[i]->site_count;
    return count;
}

static struct error *attach(struct job *job, const struct features *features,
                            struct file_watch *files, struct tracer *tracer)
{
    const struct options *options = job->options;
    TRY(job_resolve(job, features));
    plan_own_names(&job->plan);
    struct kernel_scope scope;
    TRY(trace_scope_for_kernel(&job->scope, &job->kernel_types, &job->plan, &scope));
    file_watch_init(files, &job->targets, &job->plan);
    TRY(file_watch_check(files));
    /* Naming a stack's frames opens more files, and must not hold up the trace. */
    debuginfod_allow_asking(options->paths.debuginfod, false);
    progress_start(options->progress, (struct progress_stage){.doing = "attaching",
                                                              .items = "sites",
                                                              .total = count_sites(&job->plan),
                                                              .verbosity = options->verbosity});
    struct error *error =
        tracer_init(tracer, &job->plan,
                    &(struct tracer_options){
                        .features = features,
                        .way = options->attach,
                        .kallsyms = kallsyms_at_hand(job),
                        .ring_size = options->buffer_size,
                        .stores = {options->max_keys, options->interval_ns != 0,
                                   options->cumulative || options->format->is_exposition},
                        .scope = &scope,
                        .is_verbose = options->verbosity == VERBOSITY_DETAILED,
                        .sites_done = &options->progress->done,
                    });
    progress_stop(options->progress);
    return error ? error : file_watch_check(files);
}

struct error *action_trace(const struct options *options, int *exit_status)
{
    /* Each site can take a descriptor, and before Linux 5.11 maps count as locked memory. */
    struct command_heritage heritage = {.open_files = limit_raise(RLIMIT_NOFILE),
                                        .locked_memory = limit_raise(RLIMIT_MEMLOCK)};
    sigprocmask(SIG_BLOCK, NULL, &heritage.signal_mask);
    CLEANUP(job_deinit) struct job job = {0};
    TRY(job_parse(&job, options));
    TRY(check_output(&job));
    TRY(fd_require_spare());
    struct features features;
    features_detect(&features);
    TRY(features_require_bpf(&features));
    CLEANUP(file_watch_deinit) struct file_watch files = {0};
    CLEANUP(tracer_deinit) struct tracer tracer = {0};
    TRY(trace_scope_check_target(&job.scope, attach(&job, &features, &files, &tracer)));
    TRY(job_open_output(&job));
    return run(&job, &tracer, &files, &heritage, exit_status);
}
