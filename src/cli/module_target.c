#include "cli/module_target.h"

#include "base/suggest.h"
#include "base/system.h"
#include "cli/kernel_target.h"
#include "cli/module_host.h"
#include "cli/module_survey.h"
#include "image/debuginfod.h"
#include "image/loaded_modules.h"
#include "image/side_file.h"
#include "resolve/object.h"

/* One module that is being opened. */
struct opening {
    struct targets *targets;
    const char *name;
    uint64_t instance;     /* 0 unless it is loaded in the kernel that is looked at */
    struct bytes build_id; /* of the loaded module */
};

static struct opening begin_opening(struct targets *targets, const char *name)
{
    struct opening opening = {.targets = targets, .name = name};
    if (targets_kernel_is_running(targets))
        opening.instance = loaded_module_instance(name);
    if (opening.instance)
        opening.build_id = loaded_module_build_id(name, &targets->arena);
    return opening;
}

static struct error *explain_not_loaded(const char *name)
{
    return error_create(ERROR_FAILED, "module %s is not loaded", name);
}

static struct error *explain_absence(struct targets *targets, const char *name)
{
    const struct module_catalog *catalog = targets_catalog(targets);
    if (module_is_built_in(catalog, name))
        return error_hint(error_create(ERROR_FAILED, "%s is built into this kernel", name),
                          "leave out -m");
    if (targets->features && module_catalog_file(catalog, name))
        return error_hint(explain_not_loaded(name), "load it first: modprobe %s", name);
    struct error *error =
        error_create(ERROR_FAILED, "no module '%s': it is not loaded, and has no file in %s", name,
                     search_paths_rooted(targets->paths, &targets->arena, catalog->folder));
    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < catalog->names.count; i++)
        suggestion_offer(&suggestion, catalog->names.items[i]);
    if (suggestion.best && strcmp(suggestion.best, name) != 0)
        return error_hint(error, "did you mean '%s'?", suggestion.best);
    return error_hint(error, "lsmod lists the modules that are loaded, and modprobe loads one; -m "
                             "also takes the path of a .ko file");
}

static void adopt(const struct opening *opening, struct target *target)
{
    struct image *image = target->image;
    image->host = targets_module_host(opening->targets);
    image->has_real_addresses = image->is_from_kallsyms || opening->targets->features;
    target->module_instance = opening->instance;
}

/* Takes `file`. */
static struct error *open_linked(const struct opening *opening, struct elf_file *file,
                                 struct target **result)
{
    struct targets *targets = opening->targets;
    struct module_source source = {.name = opening->name, .is_live = targets->features != NULL};
    struct module_catalog catalog = *targets_catalog(targets);
    const char *release = module_file_release(file, &targets->arena);
    if (release && strcmp(release, catalog.release) != 0)
        module_catalog_read(&catalog, targets->paths, release, &targets->arena);
    module_add_debug_places(&catalog, opening->name, file->build_id, &source.debug_places);

    struct target *target = arena_alloc(&targets->arena, sizeof *target);
    TRY(image_open_module(file, &source, targets->paths, &target->image));
    target->next = targets->opened;
    *result = targets->opened = target;
    adopt(opening, target);
    if (target->image->dwarf)
        module_survey_look_again(targets, opening->name);
    if (!target->image->dwarf && targets_kernel_fits(targets, target->image))
        targets_add_btf(targets, target->image);
    return resolve_object(target->image, OBJECT_KERNEL, &target->object);
}

static struct target *find_opened(const struct targets *targets, const char *name,
                                  const struct elf_file *file)
{
    for (struct target *target = targets->opened; target; target = target->next) {
        const struct image *image = target->image;
        if (image->module && strcmp(image->module, name) == 0 &&
            (file ? files_are_same(file->path, image->file.path)
                  : !target->is_named_by_path || targets->features))
            return target;
    }
    return NULL;
}

static struct error *check_is_loaded(const struct opening *opening, const struct elf_file *file)
{
    struct arena *arena = &opening->targets->arena;
    if (!opening->instance)
        return error_hint(explain_not_loaded(opening->name),
                          "load it first: modprobe %s, or insmod %s", opening->name, file->path);
    if (elf_file_has_build_id(file, opening->build_id))
        return NULL;
    struct error *error = error_create(
        ERROR_FAILED, "%s is not the module %s that is loaded: it is from another build",
        file->path, opening->name);
    error_hint(error, "its build id is %s, and the loaded module's is %s;",
               build_id_text(arena, file->build_id), build_id_text(arena, opening->build_id));
    return error_hint(error, "load this file in its place, or write -m %s", opening->name);
}

static struct error *open_by_path(struct targets *targets, const char *path, struct target **target)
{
    const char *copy = search_paths_rooted(targets->paths, &targets->arena, path);
    CLEANUP(elf_file_close) struct elf_file file = {0};
    TRY(module_file_open(&file, !file_is_regular(path) && file_is_regular(copy) ? copy : path));
    struct opening opening = begin_opening(targets, module_file_name(&file, &targets->arena));
    if (targets->features)
        TRY(check_is_loaded(&opening, &file));
    *target = find_opened(targets, opening.name, &file);
    if (*target)
        return NULL;
    TRY(open_linked(&opening, &file, target));
    (*target)->is_named_by_path = true;
    return NULL;
}

/* The file on disk is often newer than the module that is loaded. */
static const char *objection(const struct elf_file *file, struct arena *arena, const void *context)
{
    const struct opening *opening = context;
    const struct targets *targets = opening->targets;
    if (file->header.e_type != ET_REL)
        return "it is not a kernel module";
    bool must_be_loaded = targets->features || (opening->instance && !targets->paths->symfs);
    if (must_be_loaded && !elf_file_has_build_id(file, opening->build_id))
        return side_file_other_build(arena, file->build_id, opening->build_id);
    return NULL;
}

static struct error *open_from_kallsyms(struct targets *targets, const char *name,
                                        struct target **target)
{
    if (targets->features && targets->kallsyms)
        return error_hint(
            error_create(ERROR_FAILED,
                         "module %s has no file, and may have moved since %s was saved", name,
                         targets->kallsyms),
            "leave out --kallsyms, or give -m the path of its .ko file");
    return targets_module_from_kallsyms(targets, name, target);
}

static struct error *open_without_file(const struct opening *opening,
                                       const struct strings *problems, struct target **target)
{
    struct targets *targets = opening->targets;
    struct error *error = opening->instance || targets->kallsyms
                              ? open_from_kallsyms(targets, opening->name, target)
                              : explain_absence(targets, opening->name);
    for (size_t i = 0; error && i < problems->count; i++)
        error_hint(error, "%s", problems->items[i]);
    if (error)
        return error;
    struct image *image = (*target)->image;
    for (size_t i = 0; i < problems->count; i++)
        strings_add(&image->warnings, &image->arena, problems->items[i]);
    adopt(opening, *target);
    return NULL;
}

static struct error *open_by_name(struct targets *targets, const char *name, struct target **target)
{
    struct target *opened = find_opened(targets, name, NULL);
    if (opened) {
        *target = opened;
        return NULL;
    }
    struct opening opening = begin_opening(targets, name);
    if (targets->features && !opening.instance)
        return explain_absence(targets, name);
    const struct module_catalog *catalog = targets_catalog(targets);
    struct side_search search = {
        .arena = &targets->arena, .objection = objection, .wanted = &opening};
    const char *installed = module_catalog_file(catalog, name);
    if (installed)
        strings_add(&search.candidates, search.arena, installed);
    module_add_debug_places(catalog, name, opening.build_id, &search.candidates);
    CLEANUP(elf_file_close) struct elf_file file = {0};
    if (side_file_find(&search, &file))
        return open_linked(&opening, &file, target);
    const char *download = debuginfod_whole_file(targets->paths->debuginfod, opening.build_id,
                                                 arena_printf(search.arena, "module %s", name));
    if (!download)
        return open_without_file(&opening, &search.problems, target);
    TRY(module_file_open(&file, download));
    return open_linked(&opening, &file, target);
}

struct error *targets_module(struct targets *targets, const char *name, struct target **target)
{
    if (targets->features)
        TRY(features_require_probes(targets->features, OBJECT_KERNEL));
    if (strchr(name, '/') || (strstr(name, ".ko") && file_is_regular(name)))
        return open_by_path(targets, name, target);
    return open_by_name(targets, module_name_from(&targets->arena, name), target);
}

struct error *targets_module_at_hand(struct targets *targets, const char *name,
                                     struct target **target)
{
    bool was_allowed = debuginfod_allow_asking(targets->paths->debuginfod, false);
    struct error *error = targets_module(targets, name, target);
    debuginfod_allow_asking(targets->paths->debuginfod, was_allowed);
    return error;
}
