/* Opens the best description of the kernel that there is: a vmlinux, or else kallsyms and BTF. */
#include "cli/kernel_target.h"

#include <bpf/btf.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"
#include "image/btf_file.h"
#include "image/kallsyms_image.h"
#include "image/running_kernel.h"
#include "resolve/object.h"

struct kernel_sources {
    struct kallsyms kallsyms; /* `path` is NULL until they are read */
    bool are_running_kernels;
    bool needs_only_names;
    struct strings notes; /* for the kernel's image, once there is one */
};

static struct kernel_sources *sources_of(struct targets *targets)
{
    if (!targets->kernel_sources)
        targets->kernel_sources = arena_alloc(&targets->arena, sizeof *targets->kernel_sources);
    return targets->kernel_sources;
}

static struct error *read_running_kallsyms(struct arena *arena, struct kallsyms *kallsyms)
{
    struct utsname system;
    uname(&system);
    TRY(kallsyms_read(KALLSYMS_PATH, arena, kallsyms));
    kallsyms->abi = kernel_abi_for_machine(system.machine);
    return NULL;
}

/* A site from another build would land inside an instruction. */
static struct error *check_saved_kallsyms(struct targets *targets, const struct kallsyms *saved)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct kallsyms running;
    TRY(read_running_kallsyms(&arena, &running));
    const char *difference = kallsyms_difference(saved, &running);
    if (difference)
        return error_hint(
            error_create(ERROR_FAILED,
                         "%s is not of the running kernel: it is from another build, where %s is "
                         "missing or elsewhere",
                         saved->path, difference),
            "leave out --kallsyms; only -n, -D, -V and -F take another kernel's symbols");
    if (running.is_hidden && targets->features)
        strings_add(&sources_of(targets)->notes, &targets->arena,
                    arena_printf(&targets->arena,
                                 "the kernel hides its addresses, so only the names in %s and "
                                 "their order could be checked",
                                 saved->path));
    return NULL;
}

static struct error *read_kallsyms(struct targets *targets, struct kernel_sources *sources)
{
    struct kallsyms kallsyms;
    bool is_saved = targets->kallsyms && strcmp(targets->kallsyms, KALLSYMS_PATH) != 0;
    TRY(is_saved ? kallsyms_read(targets->kallsyms, &targets->arena, &kallsyms)
                 : read_running_kallsyms(&targets->arena, &kallsyms));
    if (sources->needs_only_names)
        kallsyms_number_entries(&kallsyms);
    TRY(kallsyms_require_addresses(&kallsyms));
    struct error *error = is_saved ? check_saved_kallsyms(targets, &kallsyms) : NULL;
    if (error && targets->features)
        return error;
    sources->kallsyms = kallsyms;
    sources->are_running_kernels = !error;
    error_destroy(error);
    return NULL;
}

void targets_need_only_names(struct targets *targets)
{
    sources_of(targets)->needs_only_names = true;
}

struct error *targets_kallsyms(struct targets *targets, const struct kallsyms **kallsyms)
{
    struct kernel_sources *sources = sources_of(targets);
    *kallsyms = &sources->kallsyms;
    return sources->kallsyms.path ? NULL : read_kallsyms(targets, sources);
}

static void mark_as_running(struct image *image)
{
    CLEANUP(buffer_deinit) struct buffer version = {0};
    image->is_running = true;
    image->is_from_clang =
        file_read("/proc/version", &version) && strstr(buffer_text(&version), "clang version");
}

/* The running kernel's BTF serves only what is known to be that kernel. For another, --symfs may
 * hold a copy. */
static struct error *read_btf(struct targets *targets, const struct image *image, struct btf *base,
                              struct btf **btf)
{
    TRY(btf_from_section(&image->file, base, btf));
    const char *path =
        arena_printf(&targets->arena, BTF_FOLDER "/%s", image->module ? image->module : "vmlinux");
    if (*btf)
        return NULL;
    if (image->is_running)
        return btf_from_file(path, base, btf);
    if (image->is_from_kallsyms && targets->paths->symfs)
        return btf_from_file(search_paths_rooted(targets->paths, &targets->arena, path), base, btf);
    return NULL;
}

static struct error *add_btf(struct targets *targets, struct image *image)
{
    struct btf *base = NULL;
    if (image->module) {
        struct target *kernel;
        TRY(targets_kernel(targets, &kernel));
        if (!kernel->image->btf)
            TRY(add_btf(targets, kernel->image));
        base = kernel->image->btf;
        if (!base)
            return NULL;
    }
    struct btf *btf;
    TRY(read_btf(targets, image, base, &btf));
    if (btf && base && !btf_fits_image(btf, image)) {
        btf__free(btf);
        return error_create(ERROR_FAILED, "the BTF of %s continues that of another kernel build",
                            image->module);
    }
    /* The kernel's types still serve the casts in a module that has none of its own. */
    image->btf = !btf && base && (image->is_from_kallsyms || image->is_running)
                     ? btf__new_empty_split(base)
                     : btf;
    return NULL;
}

void targets_add_btf(struct targets *targets, struct image *image)
{
    /* A module's file has been matched with the loaded one before it is attached to. */
    if (image->module && targets->features)
        mark_as_running(image);
    struct error *error = image->dwarf || image->btf ? NULL : add_btf(targets, image);
    if (error)
        strings_add(&image->warnings, &image->arena,
                    arena_printf(&image->arena, "BTF is not used: %s", error->message));
    error_destroy(error);
}

static struct error *open_from_kallsyms(struct targets *targets, const char *module,
                                        struct target **result)
{
    const struct kallsyms *kallsyms;
    TRY(targets_kallsyms(targets, &kallsyms));
    struct target *target = arena_alloc(&targets->arena, sizeof *target);
    TRY(kallsyms_image_open(kallsyms, module, &target->image));
    target->image->paths = targets->paths;
    if (sources_of(targets)->are_running_kernels)
        mark_as_running(target->image);
    target->next = targets->opened;
    *result = targets->opened = target;
    return resolve_object(target->image, OBJECT_KERNEL, &target->object);
}

struct error *targets_module_from_kallsyms(struct targets *targets, const char *module,
                                           struct target **target)
{
    for (*target = targets->opened; *target; *target = (*target)->next) {
        const struct image *image = (*target)->image;
        if (image->is_from_kallsyms && image->module && strcmp(image->module, module) == 0)
            return NULL;
    }
    TRY(open_from_kallsyms(targets, module, target));
    targets_add_btf(targets, (*target)->image);
    return NULL;
}

static struct error *open_given_vmlinux(struct targets *targets, struct target **target)
{
    const char *path = targets->vmlinux;
    const char *copy = search_paths_rooted(targets->paths, &targets->arena, path);
    if (!path_exists(path) && file_is_regular(copy))
        path = copy;
    TRY(targets_open(targets, path, OBJECT_KERNEL, target));
    struct error *error = running_kernel_check(&(*target)->image->file, &targets->arena);
    if (!error)
        mark_as_running((*target)->image);
    /* -n may look at any kernel's file. */
    if (targets->features)
        return error;
    error_destroy(error);
    return NULL;
}

static struct error *open_best(struct targets *targets, struct target **target)
{
    if (targets->vmlinux)
        return open_given_vmlinux(targets, target);
    struct strings *notes = &sources_of(targets)->notes;
    const char *path =
        targets->kallsyms ? NULL : running_kernel_find(targets->paths, &targets->arena, notes);
    if (path) {
        TRY(targets_open(targets, path, OBJECT_KERNEL, target));
        mark_as_running((*target)->image);
        return NULL;
    }
    struct error *error = open_from_kallsyms(targets, NULL, target);
    for (size_t i = 0; i < notes->count; i++) {
        if (error)
            error_hint(error, "%s", notes->items[i]);
        else
            strings_add(&(*target)->image->warnings, &(*target)->image->arena, notes->items[i]);
    }
    return error;
}

struct error *targets_kernel(struct targets *targets, struct target **target)
{
    if (!targets->kernel) {
        if (targets->features)
            TRY(features_require_probes(targets->features, OBJECT_KERNEL));
        TRY(open_best(targets, target));
        targets->kernel = *target;
        targets_add_btf(targets, (*target)->image);
    }
    *target = targets->kernel;
    return NULL;
}
