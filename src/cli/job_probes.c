/* Resolves a job's probes, and those that $in adds, into its plan. */
#include "cli/job.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/system.h"
#include "cli/inputs.h"
#include "cli/lookup.h"
#include "cli/markers.h"
#include "cli/progress.h"
#include "resolve/landings.h"
#include "resolve/marker.h"
#include "resolve/tracepoint.h"
#include "run/seccomp.h"
#include "run/shifts.h"

static struct resolve_request request_for(struct job *job, const struct probe_spec *spec)
{
    return (struct resolve_request){
        .spec = spec,
        .max_string = (uint32_t)job->options->max_string,
        .will_attach = job->targets.features != NULL,
        .times_returns = job->options->format->times_returns,
        .no_demangle = job->options->no_demangle,
        .may_shift = !job->options->no_move && (job->options->action == ACTION_TRACE ||
                                                job->options->action == ACTION_DRY_RUN),
        .event_names = &job->event_names,
        .kernel_types = {kernel_types_open, &job->kernel_types},
        .built_ins = &job->built_ins,
        .plan = &job->plan,
        .inside_numbers = job->inside_numbers,
    };
}

static struct error *resolve_tracepoint(struct job *job, const struct probe_spec *spec,
                                        struct target_option target)
{
    enum action action = job->options->action;
    if (action != ACTION_TRACE && action != ACTION_DRY_RUN)
        return markers_explain_instead(
            &job->targets, target, &spec->point,
            error_hint(
                error_at(ERROR_FAILED, spec->point.span,
                         "a tracepoint is an event already, and needs no definition"),
                "trace it with -p, or give its name to perf record -e; for a USDT marker, add -x FILE"));
    struct tracepoint_search search = {.point = &spec->point,
                                       .most_sites = job->options->max_probes};
    TRY(tracepoint_target_search(&job->tracepoints, &job->targets, target, &search));
    struct resolve_request request = request_for(job, spec);
    request.image = &job->tracepoints.image;
    request.object = &job->tracepoints.object;
    return resolve_tracepoints(&request, &search, &job->tracepoints.kernel, &job->plan);
}

static struct error *resolve_marker_or_tracepoint(struct job *job, const struct probe_spec *spec,
                                                  struct target_option option)
{
    struct marker_search search;
    TRY(markers_lookup(job, option, &spec->point, &search));
    if (search.finding_count == 0)
        return resolve_tracepoint(job, spec, option);
    if (job->targets.features)
        TRY(features_require_probes(job->targets.features, OBJECT_PROGRAM));
    struct resolve_request request = request_for(job, spec);
    return resolve_markers(&request, &search, request.will_attach ? (uint64_t)getpagesize() : 0);
}

static struct error *resolve_one(struct job *job, const struct probe_spec *spec,
                                 struct target_option target)
{
    if (spec->point.kind == POINT_TRACEPOINT)
        return resolve_marker_or_tracepoint(job, spec, target);
    struct lookup lookup = {.search = {.point = &spec->point,
                                       .no_inlines = job->options->no_inlines,
                                       .most_sites = job->options->max_probes}};
    TRY(lookup_point(&job->targets, target, &lookup));
    for (size_t i = 0; i < lookup.search.warnings.count; i++)
        strings_add(&job->plan.warnings, &job->plan.arena, lookup.search.warnings.items[i]);
    if (job->targets.features)
        TRY(features_require_probes(job->targets.features, lookup.target->object.kind));
    struct resolve_request request = request_for(job, spec);
    if (spec->point.at_return && lookup.target->object.kind != OBJECT_KERNEL) {
        if (!job->has_tried_seccomp)
            job->seccomp_breaks_uretprobes = seccomp_may_break_uretprobes();
        job->has_tried_seccomp = true;
        request.seccomp_breaks_uretprobes = job->seccomp_breaks_uretprobes;
    }
    return resolve_probe(&request, &lookup.findings, &job->plan);
}

/* A wake-up or a completion can come in an interrupt while xprobe runs, and must find its mark. */
static enum reach reach_of(const struct job *job, const struct probe_option *option,
                           const struct probe_spec *spec)
{
    if (!option->is_everywhere && options_have_scope(job->options))
        return REACH_SCOPE;
    bool only_marks = spec->mark.count && !spec->action_count;
    return spec->since_count || (option->is_everywhere && only_marks) ? REACH_ANY_TASK
                                                                      : REACH_ALL_BUT_XPROBE;
}

static struct probe *latest_probe(const struct job *job)
{
    return job->plan.probes[job->plan.probe_count - 1];
}

/* FUNC is looked for beside the probe, and then where a probe without a target would be. */
static struct error *follow_function(struct job *job, const struct expr *in,
                                     struct target_option *target)
{
    struct arena *arena = &job->plan.arena;
    struct probe_spec *spec = arena_alloc(arena, sizeof *spec);
    TRY(spec_parse(arena, arena_printf(arena, "%s%%return", in->name), spec));
    if (spec_part_count(spec))
        return error_at(ERROR_USAGE, in->name_span, "$in takes only the name of a function");
    spec->point.event = arena_printf(arena, "$in(%s)", in->name);
    size_t earlier = job->plan.probe_count;
    struct error *error = resolve_one(job, spec, *target);
    if (!error || target->kind == TARGET_DEFAULT || job->plan.probe_count != earlier)
        return error;
    *target = (struct target_option){0};
    struct error *second = resolve_one(job, spec, *target);
    error_destroy(second ? second : error);
    return second ? error : NULL;
}

static bool has_site_at(const struct probe *probe, uint64_t address)
{
    for (size_t i = 0; i < probe->site_count; i++) {
        if (probe->sites[i].address == address)
            return true;
    }
    return false;
}

/* An address that cannot be probed is left to the checks of the stack. */
static void follow_landings(struct job *job, const struct probe *follower,
                            struct target_option option)
{
    struct arena *arena = &job->plan.arena;
    const struct target *target = job->targets.opened;
    while (target && &target->object != follower->object)
        target = target->next;
    if (!target || target->object.kind != OBJECT_PROGRAM)
        return;
    struct landings landings = landings_of(target->image, arena);
    for (size_t i = 0; i < landings.count; i++) {
        struct landing landing = landings.items[i];
        if (has_site_at(follower, landing.address))
            continue;
        const char *text = arena_printf(arena, "0x%" PRIx64, landing.address);
        if (landing.unless_zero)
            text = arena_printf(arena, "%s if %%%s:s32", text, landing.unless_zero);
        struct probe_spec *spec = arena_alloc(arena, sizeof *spec);
        size_t earlier = job->plan.probe_count;
        struct error *error = spec_parse(arena, text, spec);
        spec->point.event = arena_printf(arena, "%s_landing%zu", follower->event, i + 1);
        error = error ? error : resolve_one(job, spec, option);
        if (error)
            job->plan.probe_count = earlier;
        else
            latest_probe(job)->is_landing = true;
        error_destroy(error);
    }
}

static struct error *resolve_insides(struct job *job, const struct probe_option *option,
                                     const struct probe_spec *spec)
{
    struct plan *plan = &job->plan;
    job->inside_numbers = arena_alloc(&plan->arena, spec->in_count * sizeof *job->inside_numbers);
    for (size_t i = 0; i < spec->in_count; i++) {
        struct target_option target = option->target;
        const char *key = arena_printf(&plan->arena, "%d %s %s", target.kind,
                                       target.program ? target.program : "", spec->ins[i]->name);
        struct probe *probe = table_get(&job->insides, key, strlen(key));
        if (!probe) {
            size_t first = plan->probe_count;
            struct error *error = follow_function(job, spec->ins[i], &target);
            if (error)
                return error_underline(error, spec->ins[i]->name_span);
            probe = *table_at(&job->insides, &plan->arena, key, strlen(key)) = latest_probe(job);
            follow_landings(job, probe, target);
            for (size_t j = first; j < plan->probe_count; j++) {
                plan->probes[j]->inside_number = (unsigned)job->insides.count;
                plan->probes[j]->sends_events = false;
            }
        }
        job->inside_numbers[i] = probe->inside_number;
        for (size_t j = 0; option->is_everywhere && j < plan->probe_count; j++) {
            if (plan->probes[j]->inside_number == probe->inside_number)
                plan->probes[j]->reach = REACH_ALL_BUT_XPROBE;
        }
    }
    return NULL;
}

static struct error *resolve_given(struct job *job, size_t index, struct probe **probe)
{
    const struct probe_option *option = &job->options->probes[index];
    const struct probe_spec *spec = &job->specs[index];
    TRY(resolve_insides(job, option, spec));
    TRY(resolve_one(job, spec, option->target));
    *probe = latest_probe(job);
    (*probe)->reach = reach_of(job, option, spec);
    job->options->progress->done++;
    return NULL;
}

/* Probes that set a mark are resolved first, so that any other can use it. They run as they were
 * given, behind those for $in. */
static struct error *resolve_all(struct job *job, const struct features *features)
{
    const struct options *options = job->options;
    struct plan *plan = &job->plan;
    TRY(job_prepare(job, options, features));
    struct probe **given = arena_alloc(&plan->arena, options->probe_count * sizeof(struct probe *));
    for (int marks = true; marks >= false; marks--) {
        for (size_t i = 0; i < options->probe_count; i++) {
            if ((job->specs[i].mark.count > 0) == marks)
                TRY(inputs_locate(&options->probes[i], resolve_given(job, i, &given[i])));
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < plan->probe_count; i++) {
        if (plan->probes[i]->inside_number)
            plan->probes[count++] = plan->probes[i];
    }
    memcpy(plan->probes + count, given, options->probe_count * sizeof(struct probe *));
    markers_share_semaphores(plan);
    shifts_settle(plan);
    return NULL;
}

struct error *job_resolve(struct job *job, const struct features *features)
{
    const struct options *options = job->options;
    limit_raise(RLIMIT_NOFILE);
    progress_start(options->progress,
                   (struct progress_stage){"resolving", "probes", options->probe_count,
                                           options->verbosity, options->action != ACTION_TRACE});
    struct error *error = resolve_all(job, features);
    progress_stop(options->progress);
    struct error *shortage = fd_require_spare();
    if (!shortage)
        return error;
    error_destroy(error);
    return shortage;
}
