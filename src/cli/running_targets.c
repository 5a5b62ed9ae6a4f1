#include "cli/running_targets.h"

#include <errno.h>
#include <fcntl.h>

#include "base/path.h"
#include "base/system.h"
#include "live/same_code.h"

enum {
    MOST_TRIES = 8
};

void targets_take_view(struct targets *targets, const struct view *view)
{
    struct running_files programs = view_executables(view);
    targets->view = view;
    if (programs.count)
        targets->command = programs.items[0].opened_by;
}

const struct search_paths *targets_paths_in(struct targets *targets, const char *root)
{
    struct search_paths *paths = arena_copy(&targets->arena, targets->paths, sizeof *paths);
    paths->root = *root ? root : NULL;
    return paths;
}

/* Two probes in one inode would give each hit twice. */
static struct target *find_opened(struct targets *targets, const struct running_file *file)
{
    for (struct target *target = targets->opened; target; target = target->next) {
        if (target->object.kind == OBJECT_PROGRAM &&
            files_share_code(arena_printf(&targets->arena, "/proc/self/fd/%d", target->object.fd),
                             file->opened_by))
            return target;
    }
    return NULL;
}

static struct error *open_image(struct targets *targets, const struct running_file *file,
                                struct image **image)
{
    const struct search_paths *paths = targets_paths_in(targets, file->root);
    if (!running_file_is_gone(file))
        return image_open(file->path, paths, image);
    CLEANUP(fd_close) int fd = path_open(file->opened_by, O_PATH);
    if (fd < 0)
        return error_hint(error_from_errno(errno, "cannot open the copy of %s that process %d runs",
                                           file->path, file->thread),
                          "it was deleted or replaced, and only root can still reach it");
    return image_open_again(fd, file->path, paths, image);
}

static struct error *open_copy(struct targets *targets, const struct running_file *file,
                               struct target **target)
{
    *target = find_opened(targets, file);
    if (*target)
        return NULL;
    struct image *image = NULL;
    TRY(open_image(targets, file, &image));
    TRY(targets_add(targets, image, OBJECT_PROGRAM, target));
    (*target)->running = *file;
    if (!running_file_is_gone(file))
        return NULL;
    /* tracefs opens this path, and must not find the new file there. */
    (*target)->object.path = file->opened_by;
    report_note(targets->verbosity, VERBOSITY_NORMAL,
                "%s has been deleted or replaced; process %d still runs the old one, which is %s",
                file->path, file->thread, file->opened_by);
    return NULL;
}

static bool has_target(struct target_list list, const struct target *target)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i] == target)
            return true;
    }
    return false;
}

/* `*was_outrun` says that it failed because a process has exited meanwhile. */
static struct error *open_copies(struct targets *targets, const char *name,
                                 struct target_list *copies, bool *was_outrun)
{
    const struct view *view = targets->view;
    const struct target *latest = targets->opened;
    struct running_files files = name ? (struct running_files){0} : view_executables(view);
    if (name)
        TRY(view_find(view, name, &files));
    if (files.count == 0)
        return error_create(ERROR_FAILED, "%s runs no program any more", view->title);
    *copies = (struct target_list){
        arena_alloc(&targets->arena, files.count * sizeof(struct target *)), 0};
    for (size_t i = 0; i < files.count; i++) {
        struct target *target;
        struct error *error = open_copy(targets, &files.items[i], &target);
        *was_outrun = error && files.items[i].thread && !process_live_thread(files.items[i].thread);
        /* What only a later process might run can be anything, such as a script of that name. */
        if (error && (files.items[i].thread || i == 0))
            return error;
        if (error)
            error_destroy(error);
        else if (!has_target(*copies, target))
            copies->items[copies->count++] = target;
    }
    if (!files.items[0].thread && targets->features && targets->opened != latest)
        report_warning("%s has not loaded %s; it is traced from when it does", view->title,
                       copies->items[0]->object.path);
    return NULL;
}

struct error *running_targets_open(struct targets *targets, const char *name,
                                   struct target_list *copies)
{
    for (int tries = 1;; tries++) {
        bool was_outrun = false;
        struct error *error = open_copies(targets, name, copies, &was_outrun);
        if (!was_outrun || tries == MOST_TRIES)
            return error;
        error_destroy(error);
    }
}
