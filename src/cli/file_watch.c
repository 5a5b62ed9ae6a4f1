#include "cli/file_watch.h"

#include <fcntl.h>
#include <signal.h>

#include "base/path.h"
#include "base/system.h"

#define LOOK_INTERVAL_NS (200 * NS_PER_MS)

struct watched_file {
    const char *path;
    struct stat opened;
    int fd;
    bool is_leased;
    bool expects_processes; /* later ones count, and would start from `path` */
};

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
        /* The image is closed before the probes are detached, and the lease has to outlast both. */
        int fd = fcntl(target->object.fd, F_DUPFD_CLOEXEC, 0);
        watch->files = arena_grow(&watch->arena, watch->files, watch->count, sizeof *watch->files);
        watch->files[watch->count++] = (struct watched_file){
            .path = arena_strdup(&watch->arena, target->object.path),
            .opened = target->image->file.opened,
            .fd = fd,
            .is_leased = fcntl(fd, F_SETLEASE, F_RDLCK) == 0,
            .expects_processes = !running_file_is_gone(&target->running) &&
                                 (!target->running.thread || targets->view->has_newcomers),
        };
    }
}

void file_watch_deinit(struct file_watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        fd_close(&watch->files[i].fd);
    arena_deinit(&watch->arena);
}

static struct error *check_file(const struct watched_file *file)
{
    struct stat current;
    if (fstat(file->fd, &current) != 0)
        return error_hint(error_create(ERROR_FAILED, "cannot keep watch on %s", file->path),
                          "raise the limit on open files (ulimit -n)");
    bool is_changed = !file_is_unchanged(&file->opened, &current);
    if (!is_changed && (!file->is_leased || fcntl(file->fd, F_GETLEASE) == F_RDLCK))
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

static void warn_if_replaced(struct watched_file *file)
{
    struct stat current;
    if (!file->expects_processes || !path_stat(file->path, &current) ||
        (file->opened.st_dev == current.st_dev && file->opened.st_ino == current.st_ino))
        return;
    report_warning("%s has been replaced, and processes that start from the new file are not "
                   "traced; run xprobe again",
                   file->path);
    file->expects_processes = false;
}

bool file_watch_update(struct file_watch *watch, bool is_last)
{
    if (watch->count == 0 || (!is_last && clock_ns(CLOCK_MONOTONIC) < watch->next_look_ns))
        return false;
    watch->next_look_ns = clock_ns(CLOCK_MONOTONIC) + LOOK_INTERVAL_NS;
    for (size_t i = 0; i < watch->count && (is_last || !report_would_block()); i++)
        warn_if_replaced(&watch->files[i]);
    struct error *written = file_watch_check(watch);
    bool has_to_end = written;
    error_destroy(written);
    return has_to_end;
}
