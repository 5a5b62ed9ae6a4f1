#include "cli/tracepoints.h"

#include <sys/utsname.h>

#include "arch/kernel_abi.h"
#include "base/system.h"
#include "cli/markers.h"
#include "image/tracefs_mount.h"

void tracepoint_target_deinit(struct tracepoint_target *target)
{
    arena_deinit(&target->image.arena);
    error_destroy(target->kernel_error);
}

static struct error *open_kernel(void *context, struct image **image)
{
    struct tracepoint_target *target = context;
    struct target *kernel = NULL;
    if (!target->kernel_error)
        target->kernel_error = targets_kernel(target->targets, &kernel);
    if (!target->kernel_error) {
        *image = kernel->image;
        return NULL;
    }
    struct error *error = error_create(ERROR_FAILED, "the kernel's types are needed here: %s",
                                       target->kernel_error->message);
    for (size_t i = 0; i < target->kernel_error->hints.count; i++)
        error_hint(error, "%s", target->kernel_error->hints.items[i]);
    return error;
}

/* The ids in a copy may be those of other tracepoints here. */
static struct error *find_tracefs(struct targets *targets, const char **path)
{
    struct arena *arena = &targets->arena;
    if (targets->paths->symfs && !targets->features) {
        *path = search_paths_rooted(targets->paths, arena, TRACEFS_USUAL_PLACE);
        if (file_is_regular(arena_printf(arena, "%s/available_events", *path)))
            return NULL;
    }
    return tracefs_find(arena, path);
}

struct error *tracepoint_target_open(struct tracepoint_target *target, struct targets *targets)
{
    if (target->targets)
        return NULL;
    struct utsname system;
    uname(&system);
    const struct kernel_abi *abi = kernel_abi_for_machine(system.machine);
    const struct arch *arch = abi ? arch_for_machine(abi->elf_machine) : NULL;
    if (!arch)
        return error_create(ERROR_FAILED, "xprobe does not support %s kernels", system.machine);
    const char *tracefs;
    TRY(find_tracefs(targets, &tracefs));
    *target = (struct tracepoint_target){
        .object = {.kind = OBJECT_KERNEL, .path = tracefs, .fd = -1, .arch = arch},
        .image = {.paths = targets->paths, .arch = arch, .file.path = tracefs},
        .kernel = {open_kernel, target},
        .targets = targets,
    };
    return NULL;
}

struct error *tracepoint_target_search(struct tracepoint_target *target, struct targets *targets,
                                       struct target_option option,
                                       struct tracepoint_search *search)
{
    struct error *error = tracepoint_target_open(target, targets);
    search->tracefs = target->object.path;
    search->arena = &targets->arena;
    error = error ? error_underline(error, search->point->span) : tracepoints_find(search);
    return error && !search->count ? markers_explain_instead(targets, option, search->point, error)
                                   : error;
}
