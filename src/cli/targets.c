#include "cli/targets.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/system.h"
#include "image/running_kernel.h"
#include "resolve/resolve.h"

void targets_deinit(struct targets *targets)
{
    for (struct target *target = targets->opened; target; target = target->next)
        image_destroy(target->image);
    arena_deinit(&targets->arena);
}

static struct target *find_opened(const struct targets *targets, const char *path)
{
    struct target *target = targets->opened;
    while (target && !files_are_same(target->image->file.path, path))
        target = target->next;
    return target;
}

bool targets_include(const struct targets *targets, const char *path)
{
    for (const struct target *target = targets->opened; target; target = target->next) {
        const struct elf_file *debug = &target->image->debug_file;
        if (debug->elf && files_are_same(debug->path, path))
            return true;
    }
    return find_opened(targets, path) != NULL;
}

static struct error *open_target(struct targets *targets, const char *path, enum object_kind kind,
                                 struct target **result)
{
    *result = find_opened(targets, path);
    if (*result && (*result)->object.kind == kind)
        return NULL;
    struct target *target = arena_alloc(&targets->arena, sizeof *target);
    TRY(image_open(path, targets->paths, &target->image));
    struct error *error = resolve_object(target->image, kind, &target->object);
    if (error) {
        image_destroy(target->image);
        return error;
    }
    target->next = targets->opened;
    *result = targets->opened = target;
    return NULL;
}

struct error *targets_program(struct targets *targets, const char *name, struct target **target)
{
    struct stat status;
    bool is_here = stat(name, &status) == 0;
    const char *path =
        is_here && S_ISREG(status.st_mode) ? name : program_on_path(&targets->arena, name);
    if (!path && !is_here)
        return error_hint(error_create(ERROR_FAILED, "no such file '%s', here or on PATH", name),
                          "give -x the path of the program or library; ldd lists a program's "
                          "libraries");
    return open_target(targets, path ? path : name, OBJECT_PROGRAM, target);
}

struct error *targets_kernel(struct targets *targets, struct target **target)
{
    if (!targets->kernel) {
        if (targets->features)
            TRY(features_require_probes(targets->features, OBJECT_KERNEL));
        const char *path = targets->vmlinux;
        if (!path)
            TRY(running_kernel_find(&targets->arena, &path));
        TRY(open_target(targets, path, OBJECT_KERNEL, target));
        /* -n may look at any kernel's file. */
        if (targets->features)
            TRY(running_kernel_check(&(*target)->image->file, &targets->arena));
        targets->kernel = *target;
    }
    *target = targets->kernel;
    return NULL;
}
