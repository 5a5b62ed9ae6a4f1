#include "cli/targets.h"

#include <unistd.h>

#include "base/path.h"
#include "base/system.h"
#include "cli/module_survey.h"
#include "cli/running_targets.h"
#include "image/debug_file.h"
#include "image/libraries.h"
#include "image/library_names.h"
#include "resolve/object.h"

void targets_close_files(struct targets *targets)
{
    for (; targets->opened; targets->opened = targets->opened->next)
        image_destroy(targets->opened->image);
}

void targets_deinit(struct targets *targets)
{
    targets_close_files(targets);
    module_survey_deinit(targets->survey);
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
        if (image_reads_file(target->image, path))
            return true;
    }
    return false;
}

struct error *targets_open(struct targets *targets, const char *path, enum object_kind kind,
                           struct target **result)
{
    *result = find_opened(targets, path);
    if (*result && (*result)->object.kind == kind)
        return NULL;
    struct image *image;
    TRY(image_open(path, targets->paths, &image));
    return targets_add(targets, image, kind, result);
}

struct error *targets_add(struct targets *targets, struct image *image, enum object_kind kind,
                          struct target **result)
{
    struct target *target = arena_alloc(&targets->arena, sizeof *target);
    target->image = image;
    struct error *error = resolve_object(target->image, kind, &target->object);
    if (error) {
        image_destroy(target->image);
        return error;
    }
    target->next = targets->opened;
    *result = targets->opened = target;
    return NULL;
}

/* A probe goes into the file that runs. Its copy under --symfs then only describes it. */
static struct error *choose_file_to_trace(const char *own, const char *copy, const char **path)
{
    CLEANUP(elf_file_close) struct elf_file own_file = {0};
    CLEANUP(elf_file_close) struct elf_file copy_file = {0};
    TRY(elf_file_open(&own_file, own));
    TRY(elf_file_open(&copy_file, copy));
    *path = own;
    if (elf_files_are_one_build(&own_file, &copy_file))
        return NULL;
    return error_hint(error_create(ERROR_FAILED, "%s is from another build than %s", copy, own),
                      "to trace the first, give -x its whole path; to trace the second, leave out "
                      "--symfs");
}

static struct error *apply_symfs(struct targets *targets, const char **path)
{
    if (!targets->paths->symfs || !*path)
        return NULL;
    struct arena *arena = &targets->arena;
    const char *copy = search_paths_rooted(targets->paths, arena, *path);
    if (!file_is_regular(copy))
        copy = search_paths_rooted(targets->paths, arena,
                                   search_paths_unrooted(targets->paths, arena, *path));
    if (!file_is_regular(copy) || files_are_same(copy, *path))
        return NULL;
    if (targets->features && file_is_regular(*path))
        return choose_file_to_trace(*path, copy, path);
    CLEANUP(elf_file_close) struct elf_file file = {0};
    error_destroy(elf_file_open(&file, copy));
    /* One without code is found again, as the debug file. */
    if (!file.elf || elf_file_has_code(&file) || !file_is_regular(*path))
        *path = copy;
    return NULL;
}

static struct error *find_program(struct targets *targets, const char *name, const char **path)
{
    *path = file_is_regular(name) ? name : program_on_path(&targets->arena, name);
    if (!*path) {
        TRY(library_by_short_name(name, targets->command, targets->paths, &targets->arena, path));
        /* What was found under --symfs stands for the file at that path here, like any other. */
        if (*path && targets->features)
            *path = search_paths_unrooted(targets->paths, &targets->arena, *path);
    }
    if (!*path && targets->paths->symfs) {
        const struct search_paths here = {0};
        TRY(library_by_short_name(name, NULL, &here, &targets->arena, path));
    }
    return apply_symfs(targets, path);
}

static struct error *open_program(struct targets *targets, const char *name, struct target **target)
{
    const char *path;
    TRY(find_program(targets, name, &path));
    if (!path && !path_exists(name))
        return error_hint(
            error_create(ERROR_FAILED,
                         "no such file '%s', here or on PATH, and no library of that name", name),
            "give -x the path of the program or library; ldd lists a program's libraries");
    return targets_open(targets, path ? path : name, OBJECT_PROGRAM, target);
}

struct error *targets_copies(struct targets *targets, const char *name, struct target_list *copies)
{
    if (targets->view && (name || targets->view->leaders.count))
        return running_targets_open(targets, name, copies);
    *copies = (struct target_list){arena_alloc(&targets->arena, sizeof(struct target *)), 1};
    return open_program(targets, name ? name : targets->command, copies->items);
}

struct error *targets_program(struct targets *targets, const char *name, struct target **target)
{
    struct target_list copies;
    TRY(targets_copies(targets, name, &copies));
    *target = copies.items[0];
    return NULL;
}

void targets_libraries(struct targets *targets, const struct target *program, struct strings *paths,
                       struct strings *names)
{
    if (!targets->view) {
        libraries_needed_by(&program->image->file, &targets->arena, paths);
        *names = *paths;
        return;
    }
    struct running_files files = view_mapped_files(targets->view);
    *paths = *names = (struct strings){0};
    for (const struct running_file *file = files.items; file < files.items + files.count; file++) {
        strings_add(paths, &targets->arena, file->opened_by);
        strings_add(names, &targets->arena, file->path + strlen(file->root));
    }
}
