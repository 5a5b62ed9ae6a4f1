#include "image/download.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"
#include "image/debuginfod_servers.h"

enum {
    TICK_MS = 100,
    MS_PER_SECOND = 1000,
    LEAST_PROGRESS = 100 << 10
};

/* Both processes map it. */
struct shared {
    struct transferred transferred;
    int result;
    char library_problem[sizeof(struct download){0}.library_problem];
};

static int ask(const struct served_file *file, const char *urls, const char *cache,
               struct transferred *transferred, char **path)
{
    if (setenv(DEBUGINFOD_URLS, urls, 1) != 0 || setenv("DEBUGINFOD_CACHE_PATH", cache, 1) != 0)
        return errno;
    return debuginfod_library_find(file, transferred, path);
}

/* Any request makes the library do that, as the user has set it to. This one goes to no server, and
 * leaves the record of a miss. */
static void expire_old_files(const char *cache)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    const struct served_file none = {.kind = SERVED_DEBUGINFO, .build_id = "00"};
    ask(&none, " ", cache, NULL, NULL);
    char *miss = debuginfod_cache_path(cache, &none, &arena);
    unlink(miss);
    rmdir(dirname(miss));
}

static int work(const struct download *download, struct shared *shared)
{
    const char *problem = debuginfod_library_problem();
    if (problem) {
        snprintf(shared->library_problem, sizeof shared->library_problem, "%s", problem);
        return ELIBACC;
    }
    expire_old_files(download->cache);
    char *path = NULL;
    int result = ask(&download->file, download->urls, download->staging->folder,
                     &shared->transferred, &path);
    if (result)
        return result == ENOENT && shared->transferred.total > 0 ? EPIPE : result;
    result = rename(path, download->staging->file) == 0 ? 0 : errno;
    free(path);
    return result;
}

static void tell(struct download *download, const struct transferred *transferred)
{
    struct download_progress *progress = &download->progress;
    long bytes = transferred->bytes;
    progress->total = LARGER(transferred->total, 0);
    /* Until a server answers, the library counts its own turns. */
    progress->bytes = progress->total || bytes >= LEAST_PROGRESS ? bytes : 0;
    download->listener->progress(download->listener->context, progress);
}

/* Returns 0 when the child has ended. Time is counted in ticks, which Ctrl-Z stops too. */
static int watch(struct download *download, const struct shared *shared, int child_fd)
{
    CLEANUP(fd_close) int signal_fd = signalfd(-1, &download->endings->held, SFD_CLOEXEC);
    if (signal_fd < 0)
        return errno;
    struct download_progress *progress = &download->progress;
    struct download_progress mark = *progress;
    for (;;) {
        struct pollfd events[] = {{.fd = signal_fd, .events = POLLIN},
                                  {.fd = child_fd, .events = POLLIN}};
        if (poll(events, ARRAY_LENGTH(events), TICK_MS) > 0)
            return events[0].revents ? ECANCELED : 0;
        progress->waited_ms += TICK_MS;
        tell(download, &shared->transferred);
        if (progress->bytes < mark.bytes) /* the library has begun again */
            mark.bytes = progress->bytes;
        if (progress->bytes - mark.bytes >= LEAST_PROGRESS)
            mark = *progress;
        if (download->patience_seconds > 0 &&
            (progress->waited_ms - mark.waited_ms) / MS_PER_SECOND >= download->patience_seconds)
            return ETIMEDOUT;
    }
}

static int run_child(struct download *download, struct shared *shared)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    CLEANUP(fd_close) int read_end = ends[0];
    CLEANUP(fd_close) int write_end = ends[1];
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0)
        return errno;
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
            shared->result = work(download, shared);
        _exit(0);
    }
    fd_close(&write_end);
    int result = watch(download, shared, read_end);
    if (result)
        kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return result ? result : shared->result;
}

int download_run(struct download *download)
{
    struct shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return errno;
    shared->result = ECHILD;
    int result = run_child(download, shared);
    struct stat status;
    download->progress.is_last = true;
    download->progress.is_complete = !result && stat(download->staging->file, &status) == 0;
    if (download->progress.is_complete)
        shared->transferred.bytes = shared->transferred.total = status.st_size;
    tell(download, &shared->transferred);
    memcpy(download->library_problem, shared->library_problem, sizeof shared->library_problem);
    munmap(shared, sizeof *shared);
    return result;
}
