#include "cli/file_watch.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>

#include "base/path.h"
#include "base/system.h"

#define LOOK_INTERVAL_NS (200 * NS_PER_MS)
/* A writer that is held back can wait, and an idle trace should seldom wake. */
#define LEASED_LOOK_INTERVAL_NS (500 * NS_PER_MS)

struct watched_file {
    const char *path;
    struct stat opened;
    int fd;
    bool is_leased;
    bool is_sealed; /* no write can get past the lease, so a new time alone means nothing */
    bool is_on_overlay;
    bool expects_processes; /* later ones count, and would start from `path` */
};

/* An overlay's layers, and the files of a server, can be written to by another way. */
static void take_lease(struct watched_file *file)
{
    long system = fd_file_system(file->fd);
    struct stat leased;
    file->is_leased = fcntl(file->fd, F_SETLEASE, F_RDLCK) == 0;
    file->is_sealed = file->is_leased && fstat(file->fd, &leased) == 0 &&
                      file_is_unchanged(&file->opened, &leased) &&
                      (system == EXT4_SUPER_MAGIC || system == XFS_SUPER_MAGIC ||
                       system == BTRFS_SUPER_MAGIC || system == TMPFS_MAGIC);
    file->is_on_overlay = system == OVERLAYFS_SUPER_MAGIC;
}

void file_watch_init(struct file_watch *watch, const struct targets *targets,
                     const struct plan *plan)
{
    sigset_t lease_signal;
    sigemptyset(&lease_signal);
    sigaddset(&lease_signal, SIGIO);
    sigprocmask(SIG_BLOCK, &lease_signal, NULL);
    for (const struct target *target = targets->opened; target; target = target->next) {
        if (target->object.kind != OBJECT_PROGRAM || !plan_has_sites_in(plan, &target->object))
            continue;
        watch->files = arena_grow(&watch->arena, watch->files, watch->count, sizeof *watch->files);
        watch->files[watch->count] = (struct watched_file){
            .path = arena_strdup(&watch->arena, target->object.path),
            .opened = target->image->file.opened,
            /* The image is closed before the probes are detached, and the lease outlasts both. */
            .fd = fcntl(target->object.fd, F_DUPFD_CLOEXEC, 0),
            .expects_processes = !running_file_is_gone(&target->running) &&
                                 (!target->running.thread || targets->view->has_newcomers),
        };
        take_lease(&watch->files[watch->count++]);
    }
}

void file_watch_release(struct file_watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        fd_close(&watch->files[i].fd);
}

void file_watch_deinit(struct file_watch *watch)
{
    file_watch_release(watch);
    error_destroy(watch->write);
    arena_deinit(&watch->arena);
}

static struct error *check_file(const struct watched_file *file)
{
    struct stat current;
    if (fstat(file->fd, &current) != 0)
        return error_hint(error_create(ERROR_FAILED, "cannot keep watch on %s", file->path),
                          "raise the limit on open files (ulimit -n)");
    bool is_broken = file->is_leased && fcntl(file->fd, F_GETLEASE) != F_RDLCK;
    bool is_changed = !file_is_unchanged(&file->opened, &current);
    if (!is_broken && (!is_changed || (file->is_sealed && current.st_size == file->opened.st_size)))
        return NULL;
    return error_hint(
        error_create(ERROR_FAILED,
                     "%s %s, so the trace has ended: its probes would break other code", file->path,
                     is_changed ? "has been written to" : "is being opened for writing"),
        "run xprobe again; a file that is replaced with mv or install only gets a warning");
}

struct error *file_watch_check(const struct file_watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        TRY(check_file(&watch->files[i]));
    return NULL;
}

/* An overlay copies a file up to change its mode, owner or links, and goes on showing the same
 * inode. Only the time of the last change gives that away. */
static void warn_if_replaced(struct watched_file *file)
{
    struct stat current;
    if (!file->expects_processes || !path_stat(file->path, &current))
        return;
    if (file->opened.st_dev != current.st_dev || file->opened.st_ino != current.st_ino)
        report_warning("%s has been replaced, and processes that start from the new file are not "
                       "traced; run xprobe again",
                       file->path);
    else if (file->is_on_overlay && file_is_unchanged(&file->opened, &current) &&
             (file->opened.st_ctim.tv_sec != current.st_ctim.tv_sec ||
              file->opened.st_ctim.tv_nsec != current.st_ctim.tv_nsec))
        report_warning("the overlay may have copied %s to change its mode, owner or links, and "
                       "processes that start from a copy are not traced; run xprobe again",
                       file->path);
    else
        return;
    file->expects_processes = false;
}

int64_t file_watch_due_ns(const struct file_watch *watch)
{
    return watch->count && !watch->write ? watch->next_look_ns : INT64_MAX;
}

void file_watch_report(struct file_watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        warn_if_replaced(&watch->files[i]);
}

bool file_watch_update(struct file_watch *watch)
{
    /* A wait is rounded down to a millisecond. */
    if (clock_ns(CLOCK_MONOTONIC) + NS_PER_MS < file_watch_due_ns(watch))
        return watch->write != NULL;
    bool are_leased = true;
    for (size_t i = 0; i < watch->count; i++)
        are_leased &= watch->files[i].is_leased;
    watch->next_look_ns =
        clock_ns(CLOCK_MONOTONIC) + (are_leased ? LEASED_LOOK_INTERVAL_NS : LOOK_INTERVAL_NS);
    if (!report_would_block())
        file_watch_report(watch);
    watch->write = file_watch_check(watch);
    return watch->write != NULL;
}

struct error *file_watch_finish(struct file_watch *watch)
{
    struct error *write = watch->write ? watch->write : file_watch_check(watch);
    watch->write = NULL;
    return write;
}
