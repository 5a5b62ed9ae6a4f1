#include "cli/trace_scope.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"
#include "image/btf_file.h"

void trace_scope_deinit(struct trace_scope *scope)
{
    for (size_t i = 0; i < scope->held_count; i++) {
        fd_close(&scope->held[i].pidfd);
        fd_close(&scope->held[i].maps_fd);
    }
    arena_deinit(&scope->arena);
}

static struct error *hold(struct trace_scope *scope, pid_t pid, const char *title)
{
    struct held_process held = {.title = title, .pid = pid, .maps_fd = -1};
    if (pid == getpid())
        return error_hint(
            error_create(ERROR_FAILED, "process %d is xprobe itself", pid),
            "pgrep -f can match the shell that becomes xprobe; try pidof, or pgrep -x");
    TRY(process_hold(pid, &held.pidfd));
    if (!scope->container.id && process_live_thread(pid) == pid)
        held.maps_fd =
            open(arena_printf(&scope->arena, "/proc/%d/maps", pid), O_RDONLY | O_CLOEXEC);
    scope->held = arena_grow(&scope->arena, scope->held, scope->held_count, sizeof held);
    scope->held[scope->held_count++] = held;
    return NULL;
}

static struct pids only(struct arena *arena, pid_t pid)
{
    struct pids pids = {0};
    pids_add(&pids, arena, pid);
    return pids;
}

static struct error *choose_processes(struct trace_scope *scope,
                                      const struct scope_options *options)
{
    struct arena *arena = &scope->arena;
    struct pids pids = options->pids;
    for (size_t i = 0; i < pids.count; i++)
        TRY(hold(scope, pids.items[i], process_title(arena, pids.items[i])));
    const char *first = scope->held[0].title;
    scope->view = (struct view){
        .title = pids.count == 1 ? first
                                 : arena_printf(arena, "%s with %zu more", first, pids.count - 1),
        .processes = pids,
        .leaders = pids,
        .guide = process_live_thread(pids.items[0]),
        .has_newcomers = options->follows_forks,
    };
    return NULL;
}

static struct error *choose_container(struct trace_scope *scope, const char *name)
{
    struct arena *arena = &scope->arena;
    const struct container *container = &scope->container;
    TRY(container_find(arena, name, file_is_regular(BTF_FOLDER "/vmlinux"), &scope->container));
    const char *title = arena_printf(arena, "container %s", container_label(arena, container));
    TRY(hold(scope, container->first_process, title));
    scope->cgroup = container->cgroup;
    scope->view = (struct view){.title = title,
                                .processes = container_members(arena, container),
                                .leaders = only(arena, container->first_process),
                                .guide = process_live_thread(container->first_process),
                                .has_newcomers = true};
    return NULL;
}

/* Its processes say where files are only if they agree. */
static struct error *choose_cgroup(struct trace_scope *scope, const char *name)
{
    struct arena *arena = &scope->arena;
    TRY(cgroup_find(arena, name, &scope->cgroup));
    struct pids all = cgroup_members(arena, &scope->cgroup);
    struct pids members = {0};
    bool share_root = true;
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i] == getpid() || process_live_thread(all.items[i]) != all.items[i])
            continue;
        pids_add(&members, arena, all.items[i]);
        share_root &= files_are_same(arena_printf(arena, "/proc/%d/root", all.items[i]),
                                     arena_printf(arena, "/proc/%d/root", members.items[0]));
    }
    bool is_elsewhere =
        members.count && share_root &&
        !files_are_same(arena_printf(arena, "/proc/%d/root", members.items[0]), "/");
    scope->view = (struct view){.title = arena_printf(arena, "cgroup %s", scope->cgroup.path),
                                .processes = members,
                                .guide = is_elsewhere ? members.items[0] : 0,
                                .has_newcomers = true};
    return NULL;
}

static struct error *choose_namespace(struct trace_scope *scope, pid_t pid)
{
    CLEANUP(fd_close) int pidfd = -1;
    TRY(process_hold(pid, &pidfd));
    scope->view = (struct view){.title = process_title(&scope->arena, pid),
                                .processes = only(&scope->arena, pid),
                                .leaders = scope->view.leaders,
                                .guide = process_live_thread(pid),
                                .has_newcomers = true};
    return NULL;
}

struct error *trace_scope_init(struct trace_scope *scope, const struct options *options)
{
    const struct scope_options *chosen = &options->scope;
    scope->options = options;
    if (chosen->cgroup)
        TRY(choose_cgroup(scope, chosen->cgroup));
    if (chosen->container)
        TRY(choose_container(scope, chosen->container));
    if (chosen->pids.count)
        TRY(choose_processes(scope, chosen));
    if (chosen->target_ns)
        TRY(choose_namespace(scope, chosen->target_ns));
    scope->view.arena = &scope->arena;
    pid_t guide = scope->view.guide;
    if (guide && !path_exists(arena_printf(&scope->arena, "/proc/%d/root", guide)))
        return trace_scope_check_target(
            scope, error_hint(error_create(ERROR_FAILED, "xprobe may not look at the files of %s",
                                           scope->view.title),
                              "run it with sudo, or with CAP_SYS_PTRACE, which a container lacks"));
    return NULL;
}

struct error *trace_scope_check_target(struct trace_scope *scope, struct error *error)
{
    size_t exited = 0;
    for (size_t i = 0; i < scope->held_count; i++)
        exited += process_has_exited(scope->held[i].pidfd);
    bool has_ended = exited && exited == scope->held_count;
    if (!has_ended && (!scope->cgroup.path || cgroup_exists(&scope->cgroup)))
        return error;
    error_destroy(error);
    return error_hint(
        error_create(ERROR_FAILED, "%s %s while xprobe was starting", scope->view.title,
                     scope->container.id ? "stopped"
                     : has_ended         ? "exited"
                                         : "was removed"),
        "if it was started again, run xprobe again; to trace a short run, use -- COMMAND");
}

const char *trace_scope_describe(struct trace_scope *scope)
{
    const struct scope_options *options = &scope->options->scope;
    CLEANUP(buffer_deinit) struct buffer text = {0};
    if (options->comm)
        buffer_printf(&text, "threads named '%s'%s", options->comm,
                      scope->options->command ? " in the command" : "");
    for (size_t i = 0; i < scope->held_count; i++)
        buffer_printf(&text, "%s%s", i ? ", " : text.length ? " in " : "", scope->held[i].title);
    if (options->follows_forks)
        buffer_add_text(&text, " and new children");
    if (options->cgroup)
        buffer_printf(&text, "%scgroup %s", text.length ? " in " : "", scope->cgroup.path);
    return text.length ? arena_strdup(&scope->arena, buffer_text(&text)) : NULL;
}
