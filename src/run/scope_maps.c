#include "run/scope_maps.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>

#include "base/system.h"
#include "run/bpf_calls.h"
#include "run/side_maps.h"

static void load_program(struct bpf_object *object, const char *name, bool is_needed)
{
    bpf_program__set_autoload(bpf_object__find_program_by_name(object, name), is_needed);
}

void scope_maps_configure(struct bpf_object *object, const struct kernel_scope *scope)
{
    const struct scope_settings *settings = &scope->settings;
    bool follows = settings->has_command || settings->follows_forks;
    load_program(object, "follow_fork", follows);
    load_program(object, "follow_free", follows);
    load_program(object, "follow_exec", settings->has_command);
    load_program(object, "follow_exit", settings->follows_forks);
    load_program(object, "find_own_namespace", settings->pids_layout.numbers);
    side_map_grow(object, "followed_tasks", follows ? SCOPE_MOST_FOLLOWED_TASKS : 1);
    side_map_grow(object, "listed_processes", scope->pids.count);
    if (settings->cgroup_test == CGROUP_BY_MAP)
        bpf_map__set_type(bpf_object__find_map_by_name(object, "chosen_cgroup"),
                          BPF_MAP_TYPE_CGROUP_ARRAY);
}

static struct error *put(const struct bpf_object *object, const char *map, int key, int value)
{
    if (bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, map), &key, &value, BPF_ANY))
        return error_from_errno(errno, "cannot tell the kernel whose calls count");
    return NULL;
}

struct error *scope_maps_fill(const struct bpf_object *object, const struct kernel_scope *scope)
{
    for (size_t i = 0; i < scope->pids.count; i++)
        TRY(put(object, "listed_processes", scope->pids.items[i], true));
    if (scope->settings.cgroup_test == CGROUP_BY_MAP) {
        CLEANUP(fd_close) int folder = open(scope->cgroup_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder < 0)
            return error_hint(
                error_from_errno(errno, "cannot open the cgroup %s", scope->cgroup_path),
                "check that it still exists");
        TRY(put(object, "chosen_cgroup", 0, folder));
    }
    const struct bpf_program *finder =
        bpf_object__find_program_by_name(object, "find_own_namespace");
    int failure = bpf_program__autoload(finder) ? bpf_run(bpf_program__fd(finder), NULL, 0) : 0;
    return failure ? error_from_errno(failure, "cannot find xprobe's PID namespace in the kernel")
                   : NULL;
}

static uint64_t skipped_runs(const struct bpf_object *object, const char *name)
{
    int program = bpf_program__fd(bpf_object__find_program_by_name(object, name));
    return program < 0 ? 0 : bpf_skipped_runs(program);
}

uint64_t scope_maps_skipped_tasks(const struct bpf_object *object)
{
    return skipped_runs(object, "follow_fork") + skipped_runs(object, "follow_exec");
}

void scope_maps_remove(const struct bpf_object *object, pid_t pid)
{
    bpf_map_delete_elem(bpf_object__find_map_fd_by_name(object, "listed_processes"), &pid);
}
