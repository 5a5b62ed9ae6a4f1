#include "run/runtime.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/path.h"
#include "bpf/record.h"
#include "run/bpf_calls.h"
#include "run/returns.h"
#include "run/side_maps.h"
#include "run/site_names.h"
#include "run/stack_maps.h"
#include "run/task_fields.h"

/* The analyzer assumes that a system header's function frees nothing, and so sees a leak. */
#ifdef __clang_analyzer__
__attribute__((ownership_takes(malloc, 1))) void
bpf_object__destroy_skeleton(struct bpf_object_skeleton *s); // NOLINT(readability-redundant-*)
#endif
#include "runtime.skel.h"

#define INITIAL_PID_NAMESPACE_INODE 0xeffffffcU

/* Keeps two CPUs' scratches off one cache line. */
enum {
    SCRATCH_GAP = 128
};

bool runtime_pid_namespace(const char *path, struct namespace_id *id)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    /* The kernel's own encoding of a device number, which is not stat's. */
    *id = (struct namespace_id){(uint64_t)major(status.st_dev) << 20 | minor(status.st_dev),
                                status.st_ino};
    return true;
}

bool runtime_is_in_pid_namespace(void)
{
    struct namespace_id id;
    return runtime_pid_namespace("/proc/self/ns/pid", &id) &&
           id.inode != INITIAL_PID_NAMESPACE_INODE;
}

/* Looking for the task's fields takes a millisecond. That pays where each hit needs the task's ids:
 * for a record, for the key of a call or a mark, or to test the scope. */
static bool needs_ids_at_each_hit(const struct runtime_options *options)
{
    if (plan_sends_events(options->plan) || !options->scope->settings.has_command)
        return true;
    for (size_t i = 0; i < options->points->site_count; i++) {
        const struct site *site = options->points->sites[i];
        if (site->at_return || site->marked)
            return true;
    }
    return false;
}

static struct error *choose_settings(struct settings *settings,
                                     const struct runtime_options *options)
{
    *settings = (struct settings){
        .kernel_address_mask = UINT64_C(1)
                               << options->plan->probes[0]->object->arch->kernel_address_bit,
        .wake_at_bytes = options->ring_size / RING_WAKE_AT_FRACTION,
        .scratch_size = SMALLER(options->largest_record, (size_t)RECORD_SCRATCH_SIZE),
        .own_pid = (uint32_t)getpid(),
        .scope = options->scope->settings,
    };
    /* All CPUs together then send no more than the mark unnoticed. */
    settings->look_every_bytes = settings->wake_at_bytes;
    for (size_t cpus = 1; cpus < possible_cpus() && settings->look_every_bytes > 1; cpus *= 2)
        settings->look_every_bytes /= 2;
    /* Their trial has shown that a program can have the task with its type. */
    if (options->features->sleepable_uprobes && needs_ids_at_each_hit(options))
        settings->task_fields = task_fields_find();
    if (getrandom(settings->digest_secret, sizeof settings->digest_secret, GRND_INSECURE) < 0)
        return error_from_errno(errno, "cannot get random numbers");
    /* A kernel without PID namespaces has the folder, but not this file. */
    struct namespace_id namespace;
    if (!runtime_pid_namespace("/proc/self/ns/pid", &namespace))
        return path_exists("/proc/self/ns")
                   ? NULL
                   : error_hint(error_create(ERROR_FAILED, "xprobe cannot see itself in /proc"),
                                "mount the proc file system of this PID namespace on /proc");
    if (namespace.inode != INITIAL_PID_NAMESPACE_INODE)
        settings->pid_namespace = namespace;
    return NULL;
}

static struct error *explain(int number, const char *step)
{
    if (number == EPERM || number == EACCES)
        return error_not_permitted();
    struct error *error = error_from_errno(number, "cannot %s", step);
    if (number == ENOMEM)
        return error_hint(error, "ask for less with --buffer-size");
    if (number == EMFILE)
        return error;
    return error_hint(error, "xprobe --check shows what this kernel lacks");
}

static bool locked_memory_is_limited(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static struct error *load_routines(struct runtime *runtime)
{
    const struct runtime_bpf *skeleton = runtime->skeleton;
    struct map_binding *maps = NULL;
    size_t count = 0;
    struct bpf_map *map;
    bpf_object__for_each_map(map, skeleton->obj)
    {
        /* libbpf puts the object's name before that of a section. */
        const char *section = strchr(bpf_map__name(map), '.');
        maps = arena_grow(&runtime->arena, maps, count, sizeof *maps);
        maps[count++] =
            (struct map_binding){section ? section : bpf_map__name(map), bpf_map__fd(map)};
    }
    struct bytes object;
    object.data = runtime_bpf__elf_bytes(&object.size);
    TRY(routines_load(&runtime->routines, &runtime->arena, object, maps, count));
    runtime->routines.btf = bpf_object__btf(skeleton->obj);
    return NULL;
}

struct error *runtime_init(struct runtime *runtime, const struct runtime_options *options)
{
    libbpf_set_print(NULL);
    struct runtime_bpf *skeleton = runtime->skeleton = runtime_bpf__open();
    if (!skeleton)
        return explain(errno, "open the embedded BPF object");
    TRY(choose_settings(&skeleton->rodata->settings, options));
    bpf_map__set_max_entries(skeleton->maps.events, (uint32_t)options->ring_size);
    bpf_map__set_max_entries(skeleton->maps.scratches, (uint32_t)possible_cpus());
    bpf_map__set_max_entries(skeleton->maps.nesting, (uint32_t)possible_cpus());
    bpf_map__set_value_size(
        skeleton->maps.scratches,
        (uint32_t)(sizeof(struct scratch) + skeleton->rodata->settings.scratch_size + SCRATCH_GAP));
    if (options->largest_group)
        bpf_map__set_value_size(skeleton->maps.blank_group, (uint32_t)options->largest_group);
    site_names_size(skeleton->maps.site_names, options->points);
    side_maps_size(skeleton->obj, options->plan, options->points, options->max_marks);
    returns_configure(skeleton->obj, &skeleton->rodata->settings, options->points);
    struct bpf_program *program;
    bpf_object__for_each_program (program, skeleton->obj)
        bpf_program__set_autoload(program, false);
    scope_maps_configure(skeleton->obj, options->scope);
    stack_maps_configure(skeleton->obj, &skeleton->rodata->settings, options->points);

    int failure = runtime_bpf__load(skeleton);
    /* A program has been loaded already, so privileges are not what is lacking. */
    if (failure == -EPERM && locked_memory_is_limited())
        return error_hint(
            error_create(ERROR_FAILED, "the BPF maps exceed the limit on locked memory"),
            "raise it (ulimit -l unlimited), or ask for less with --buffer-size");
    if (failure)
        return explain(-failure, "create the BPF maps");
    TRY(scope_maps_fill(skeleton->obj, options->scope));
    TRY(stack_maps_find_registers(skeleton->obj, &skeleton->bss->user_registers));
    bpf_program__set_autoattach(skeleton->progs.find_user_registers, false);
    failure = runtime_bpf__attach(skeleton);
    if (failure)
        return explain(-failure, "attach to the scheduler's tracepoints to follow processes");
    runtime->control = &skeleton->bss->control;
    runtime->control->target_pid = -1;
    runtime->turns = &skeleton->bss->turns;
    runtime->nested_hits = &skeleton->bss->nested_hits;
    runtime->ring_fd = bpf_map__fd(skeleton->maps.events);
    TRY(site_names_fill(skeleton->maps.site_names, options->points));
    TRY(side_maps_fill(skeleton->obj, options->plan));
    return load_routines(runtime);
}

int runtime_map_fd(const struct runtime *runtime, const char *name)
{
    return bpf_object__find_map_fd_by_name(runtime->skeleton->obj, name);
}

uint64_t runtime_unfollowed_tasks(const struct runtime *runtime)
{
    return runtime->control->unfollowed_tasks + scope_maps_skipped_tasks(runtime->skeleton->obj);
}

void runtime_forget_process(const struct runtime *runtime, pid_t pid)
{
    scope_maps_remove(runtime->skeleton->obj, pid);
}

uint64_t runtime_lost_marks(const struct runtime *runtime)
{
    uint64_t held =
        runtime->control->open_marks ? side_maps_count_marks(runtime->skeleton->obj) : 0;
    uint64_t open = runtime->control->open_marks;
    return open > held ? open - held : 0;
}

void runtime_deinit(struct runtime *runtime)
{
    runtime_bpf__destroy(runtime->skeleton);
    arena_deinit(&runtime->arena);
}
