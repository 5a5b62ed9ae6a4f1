#include "cli/scope_watch.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/system.h"
#include "live/same_code.h"

#define LOOK_INTERVAL_NS (200 * NS_PER_MS)

struct watched_process {
    const struct held_process *held;
    bool is_watched;
    bool seemed_leaderless;
};

static const struct site *first_site_in(const struct points *points, const struct object *object)
{
    for (const struct point *point = points->items; point < points->items + points->count;
         point++) {
        if (point_is_attached(point) && point_object(point) == object)
            return point->sites[0];
    }
    return NULL;
}

/* As when overlayfs has copied the file up since, or the program has made its code writable. */
static void check_probe_is_set(const struct view *view, const struct target *target,
                               const struct site *site)
{
    const struct code_mapping *known = &target->running.mapping;
    for (size_t i = 0; known->path && i < view->processes.count; i++) {
        CLEANUP(arena_deinit) struct arena arena = {0};
        pid_t thread = process_live_thread(view->processes.items[i]);
        struct code_mappings all = maps_read(&arena, thread);
        for (const struct code_mapping *one = all.items; one < all.items + all.count; one++) {
            if ((one->inode != known->inode && strcmp(one->path, known->path) != 0) ||
                !code_is_untouched(thread, one, target->object.fd, site_attach_offset(site)) ||
                !files_share_code(maps_file_link(&arena, thread, one),
                                  arena_printf(&arena, "/proc/self/fd/%d", target->object.fd)))
                continue;
            report_warning("the kernel has set no probe in the copy of %s that process %d runs, so "
                           "its calls are missed: the file was changed under an overlay since it "
                           "started, or its code is writable",
                           target->running.path, view->processes.items[i]);
            return;
        }
    }
}

/* Returns whether any has probes. */
static bool check_files(const struct scope_watch *watch, const struct targets *targets)
{
    const struct scope_options *options = &watch->scope->options->scope;
    bool has_uprobes = false;
    for (struct target *target = targets->opened; target; target = target->next) {
        const struct site *site = first_site_in(&watch->tracer->points, &target->object);
        if (!site || target->object.kind != OBJECT_PROGRAM)
            continue;
        has_uprobes = true;
        /* With both, the mapping may be that of a process that is spared. */
        if (!options->target_ns || !options->pids.count)
            check_probe_is_set(targets->view, target, site);
    }
    return has_uprobes;
}

struct error *scope_watch_init(struct scope_watch *watch, struct trace_scope *scope,
                               const struct targets *targets, const struct tracer *tracer)
{
    *watch = (struct scope_watch){
        .scope = scope,
        .tracer = tracer,
        .exits_fd = epoll_create1(EPOLL_CLOEXEC),
        .processes = arena_alloc(&scope->arena, scope->held_count * sizeof *watch->processes),
    };
    bool has_uprobes = check_files(watch, targets);
    for (; watch->living < scope->held_count; watch->living++) {
        const struct held_process *held = &scope->held[watch->living];
        struct watched_process *process = &watch->processes[watch->living];
        *process =
            (struct watched_process){.held = held, .is_watched = has_uprobes && held->maps_fd >= 0};
        if (epoll_ctl(watch->exits_fd, EPOLL_CTL_ADD, held->pidfd,
                      &(struct epoll_event){.events = EPOLLIN | EPOLLONESHOT, .data.ptr = process}))
            return error_from_errno(errno, "cannot watch %s", held->title);
    }
    return NULL;
}

void scope_watch_deinit(struct scope_watch *watch)
{
    if (watch->scope)
        fd_close(&watch->exits_fd);
}

static void take_exit(struct scope_watch *watch, struct watched_process *process)
{
    const struct trace_scope *scope = watch->scope;
    runtime_forget_process(&watch->tracer->runtime, process->held->pid);
    process->is_watched = false;
    watch->living--;
    if (report_would_block())
        return;
    report_note(scope->options->verbosity, VERBOSITY_NORMAL, "%s has %s", process->held->title,
                scope->container.id ? "stopped; if it is restarted, run xprobe again" : "exited");
}

/* The kernel keeps a uprobe to one process through the main thread that it had then. That thread
 * also goes first when the whole process exits, so it takes two looks to be sure. */
static void look_at(struct watched_process *process, bool spares_others)
{
    pid_t pid = process->held->pid;
    char byte;
    bool has_run_exec = pread(process->held->maps_fd, &byte, 1, 0) == 0;
    pid_t thread = process_live_thread(pid);
    bool is_leaderless = spares_others && thread && thread != pid;
    if (thread && (has_run_exec || (is_leaderless && process->seemed_leaderless))) {
        report_warning("%s has %s, so calls may be missed from now on; run xprobe again",
                       process->held->title,
                       has_run_exec ? "started a program in its place" : "ended its main thread");
        process->is_watched = false;
    }
    process->seemed_leaderless = is_leaderless;
}

static bool cgroup_has_gone(const struct trace_scope *scope)
{
    if (!scope->options->scope.cgroup || cgroup_exists(&scope->cgroup))
        return false;
    report_warning("cgroup %s was removed; if it is made again, as when a service restarts, run "
                   "xprobe again",
                   scope->cgroup.path);
    return true;
}

bool scope_watch_update(struct scope_watch *watch)
{
    const struct trace_scope *scope = watch->scope;
    for (struct epoll_event event; watch->living && epoll_wait(watch->exits_fd, &event, 1, 0) == 1;)
        take_exit(watch, event.data.ptr);
    if (scope->held_count && !watch->living && !watch->tracer->runtime.control->living_tasks)
        return true;
    if (clock_ns(CLOCK_MONOTONIC) < watch->next_look_ns || report_would_block())
        return false;
    watch->next_look_ns = clock_ns(CLOCK_MONOTONIC) + LOOK_INTERVAL_NS;
    for (size_t i = 0; i < scope->held_count; i++) {
        if (watch->processes[i].is_watched)
            look_at(&watch->processes[i], watch->tracer->scope.spares_others);
    }
    return cgroup_has_gone(scope);
}
