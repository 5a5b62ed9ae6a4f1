#include "cli/kernel_types.h"

#include <bpf/btf.h>
#include <sys/utsname.h>

#include "arch/kernel_abi.h"
#include "cli/kernel_target.h"
#include "image/btf_file.h"
#include "image/running_kernel.h"

void kernel_types_deinit(struct kernel_types *types)
{
    btf__free(types->from_btf.btf);
    arena_deinit(&types->from_btf.arena);
}

static bool has_types(const struct target *kernel)
{
    return kernel && (kernel->image->dwarf || kernel->image->btf);
}

static struct error *open_running_btf(struct kernel_types *types)
{
    struct utsname system;
    uname(&system);
    const struct kernel_abi *abi = kernel_abi_for_machine(system.machine);
    struct image *image = &types->from_btf;
    *image = (struct image){.paths = types->targets->paths,
                            .arch = abi ? arch_for_machine(abi->elf_machine) : NULL,
                            .file.path = BTF_FOLDER "/vmlinux",
                            .is_kernel = true,
                            .is_running = true};
    if (image->arch)
        TRY(btf_from_file(image->file.path, NULL, &image->btf));
    types->image = image->btf ? image : NULL;
    return NULL;
}

static struct error *open_vmlinux(struct kernel_types *types, const char *path)
{
    struct targets *targets = types->targets;
    struct target *kernel;
    TRY(targets_open(targets, path, OBJECT_KERNEL, &kernel));
    /* -n may look at any kernel's file. */
    if (targets->features)
        TRY(running_kernel_check(&kernel->image->file, &targets->arena));
    targets_add_btf(targets, kernel->image);
    types->image = has_types(kernel) ? kernel->image : NULL;
    return NULL;
}

static struct error *search(struct kernel_types *types)
{
    struct targets *targets = types->targets;
    const char *path = targets->vmlinux;
    if (has_types(targets->kernel)) {
        struct image *kernel = targets->kernel->image;
        /* In DWARF, each struct takes half a second to find. */
        if (kernel->dwarf && kernel->is_running)
            error_destroy(open_running_btf(types));
        types->image = types->image ? types->image : kernel;
        return NULL;
    }
    /* Then the probes are those of a kernel that is not running. */
    if (targets->kernel && !targets->kernel->image->is_running)
        return error_create(ERROR_FAILED, "that kernel comes with neither DWARF nor BTF");
    if (!path)
        TRY(open_running_btf(types));
    if (!path && !types->image)
        path = running_kernel_find(targets->paths, &targets->arena, &(struct strings){0});
    if (path)
        TRY(open_vmlinux(types, path));
    return types->image
               ? NULL
               : error_create(ERROR_FAILED, "the kernel has no BTF, and its DWARF was not found");
}

struct error *kernel_types_open(void *context, struct image **image)
{
    struct kernel_types *types = context;
    struct arena *arena = &types->targets->arena;
    if (!types->image && !types->problem) {
        struct error *error = search(types);
        types->problem = error ? arena_strdup(arena, error->message) : NULL;
        error_destroy(error);
    }
    *image = types->image;
    return *image ? NULL
                  : error_hint(error_create(ERROR_FAILED, "%s", types->problem), "%s",
                               running_kernel_debug_package(arena));
}
