#include "cli/progress.h"

#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/system.h"

enum {
    TICK_MS = 1000,
    TICKS_BETWEEN_LINES = 10,
    LONGEST_LINE = 120
};

/* The other thread may fork meanwhile, so this takes no lock of malloc or stdio. On a terminal the
 * cursor goes back, so that a message replaces the line. */
static bool show(const struct progress *progress, unsigned seconds)
{
    char count[LONGEST_LINE / 2] = "";
    char line[LONGEST_LINE];
    if (progress->stage.total > 1)
        snprintf(count, sizeof count, ", %zu of %zu %s", atomic_load(&progress->done),
                 progress->stage.total, progress->stage.items);
    int length = snprintf(line, sizeof line, "xprobe: still %s%s, %u s%s", progress->stage.doing,
                          count, seconds, progress->is_live ? "\033[K\r" : "\n");
    return !report_would_block() && write(STDERR_FILENO, line, (size_t)length) > 0;
}

static void *tick(void *argument)
{
    const struct progress *progress = argument;
    struct pollfd stop = {.fd = progress->stop_fd, .events = POLLIN};
    bool has_shown = false;
    for (unsigned seconds = 1; poll(&stop, 1, TICK_MS) == 0; seconds++) {
        if (!progress->is_paused && (progress->is_live || seconds % TICKS_BETWEEN_LINES == 1))
            has_shown |= show(progress, seconds);
    }
    return has_shown ? argument : NULL;
}

void progress_start(struct progress *progress, struct progress_stage stage)
{
    progress->is_live = report_has_status_line();
    if (stage.verbosity < VERBOSITY_NORMAL || (stage.needs_terminal && !progress->is_live))
        return;
    progress->stage = stage;
    progress->done = 0;
    progress->stop_fd = eventfd(0, EFD_CLOEXEC);
    progress->is_running =
        progress->stop_fd >= 0 && parallel_start_thread(&progress->thread, tick, progress) == 0;
    if (!progress->is_running)
        fd_close(&progress->stop_fd);
}

void progress_stop(struct progress *progress)
{
    if (!progress->is_running)
        return;
    void *has_shown = NULL;
    eventfd_write(progress->stop_fd, 1);
    pthread_join(progress->thread, &has_shown);
    fd_close(&progress->stop_fd);
    progress->is_running = false;
    if (has_shown && progress->is_live)
        report_status(NULL);
}
