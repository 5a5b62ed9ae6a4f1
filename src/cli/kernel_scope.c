/* Turns a scope into the tests that the BPF programs make at each hit. */
#include "cli/trace_scope.h"

#include <unistd.h>

#include "base/system.h"
#include "image/btf_file.h"
#include "plan/glob.h"
#include "resolve/task_layout.h"
#include "run/runtime.h"

static struct error *explain_missing_types(struct error *cause, const char *what)
{
    struct error *error =
        error_create(ERROR_FAILED, "%s needs the kernel's types: %s", what, cause->message);
    for (size_t i = 0; i < cause->hints.count; i++)
        error_hint(error, "%s", cause->hints.items[i]);
    error_destroy(cause);
    return error;
}

/* The kernel's helper gives no pid for a task in a namespace below xprobe's, which has one here. */
static struct error *find_pids(const struct trace_scope *scope, struct kernel_types *types,
                               struct scope_settings *settings)
{
    bool is_needed = false;
    for (size_t i = 0; i < scope->held_count; i++)
        is_needed |= !processes_share_namespace(scope->held[i].pid, getpid(), "pid");
    if (!runtime_is_in_pid_namespace() || types->targets->features->is_locked_down ||
        !(is_needed || file_is_regular(BTF_FOLDER "/vmlinux")))
        return NULL;
    struct image *kernel;
    struct error *error = kernel_types_open(types, &kernel);
    error = error ? error : task_layout_of_pids(kernel, &settings->pids_layout);
    if (error && is_needed && settings->has_pids)
        return explain_missing_types(error, "a process in a PID namespace below xprobe's own");
    error_destroy(error);
    return NULL;
}

static struct error *test_cgroup(const struct cgroup *cgroup, struct kernel_types *types,
                                 struct scope_settings *settings)
{
    settings->cgroup_id = cgroup->id;
    if (!cgroup->controller) {
        /* A kernel with sleepable uprobes has had that helper for years. */
        settings->cgroup_test =
            types->targets->features->sleepable_uprobes ? CGROUP_BY_ANCESTORS : CGROUP_BY_MAP;
        return NULL;
    }
    settings->cgroup_test = CGROUP_BY_LAYOUT;
    struct image *kernel;
    TRY(features_require_unlocked());
    struct error *error = kernel_types_open(types, &kernel);
    error = error ? error
                  : task_layout_of_cgroups(kernel, cgroup->controller, &settings->cgroups_layout);
    return error ? explain_missing_types(error, "cgroup v1") : NULL;
}

static void test_name(const char *pattern, struct plan *plan, struct scope_settings *settings)
{
    union glob_use use = {0};
    plan->globs = arena_grow(&plan->arena, plan->globs, plan->glob_count, sizeof *plan->globs);
    plan->globs[plan->glob_count] = (struct glob){0};
    glob_compile(pattern, &plan->globs[plan->glob_count], &use);
    settings->name_glob = (uint32_t)plan->glob_count++;
    settings->name_states = UINT64_C(1) << use.first_state;
}

/* The kernel knows a process by its main thread, and only for as long as that runs. */
static bool can_spare_others(const struct scope_options *options)
{
    for (size_t i = 0; i < options->pids.count; i++) {
        if (process_live_thread(options->pids.items[i]) != options->pids.items[i])
            return false;
    }
    return options->pids.count && !options->follows_forks;
}

struct error *trace_scope_for_kernel(struct trace_scope *scope, struct kernel_types *types,
                                     struct plan *plan, struct kernel_scope *result)
{
    const struct scope_options *options = &scope->options->scope;
    *result = (struct kernel_scope){
        .settings = {.has_command = scope->options->command != NULL,
                     .has_pids = options->pids.count != 0,
                     .follows_forks = options->follows_forks && options->pids.count},
        .pids = options->pids,
        .cgroup_path = scope->cgroup.path,
        .spares_others = can_spare_others(options),
    };
    for (const struct target *target = types->targets->opened; target; target = target->next)
        result->has_unmapped_file |=
            target->object.kind == OBJECT_PROGRAM && !target->running.thread;
    if (options->comm)
        test_name(options->comm, plan, &result->settings);
    if (scope->cgroup.path)
        TRY(test_cgroup(&scope->cgroup, types, &result->settings));
    else if (scope->container.id &&
             !runtime_pid_namespace(
                 arena_printf(&scope->arena, "/proc/%d/ns/pid", scope->container.first_process),
                 &result->settings.namespace))
        return error_create(ERROR_FAILED, "cannot read the PID namespace of %s", scope->view.title);
    return find_pids(scope, types, &result->settings);
}
