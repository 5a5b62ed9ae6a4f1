/* Opens the best description of the kernel that there is. */
#include "cli/targets.h"

#include <unistd.h>

#include "base/system.h"
#include "image/running_kernel.h"

struct error *targets_kernel(struct targets *targets, struct target **target)
{
    if (!targets->kernel) {
        if (targets->features)
            TRY(features_require_probes(targets->features, OBJECT_KERNEL));
        const char *path = targets->vmlinux;
        if (path && access(path, F_OK) != 0 &&
            file_is_regular(search_paths_rooted(targets->paths, &targets->arena, path)))
            path = search_paths_rooted(targets->paths, &targets->arena, path);
        if (!path)
            TRY(running_kernel_find(targets->paths, &targets->arena, &path));
        TRY(targets_open(targets, path, OBJECT_KERNEL, target));
        /* -n may look at any kernel's file. */
        if (targets->features)
            TRY(running_kernel_check(&(*target)->image->file, &targets->arena));
        targets->kernel = *target;
    }
    *target = targets->kernel;
    return NULL;
}
