#include "live/process.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"
#include "base/text.h"

/* Of /proc/PID/stat, counted from the state. */
enum {
    PARENT_FIELD = 1,
    START_FIELD = 19
};

void pids_add(struct pids *pids, struct arena *arena, pid_t pid)
{
    pids->items = arena_grow(arena, pids->items, pids->count, sizeof pid);
    pids->items[pids->count++] = pid;
}

bool pids_have(struct pids pids, pid_t pid)
{
    for (size_t i = 0; i < pids.count; i++) {
        if (pids.items[i] == pid)
            return true;
    }
    return false;
}

static const char *entry_path(struct arena *arena, pid_t pid, const char *name)
{
    return arena_printf(arena, "/proc/%d/%s", pid, name);
}

/* Empty if it cannot be read. */
static char *read_entry(struct arena *arena, pid_t pid, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    file_read(entry_path(arena, pid, name), &text);
    return arena_strdup(arena, buffer_text(&text));
}

/* What follows the colon in that line of /proc/PID/status. */
static const char *read_status(struct arena *arena, pid_t pid, const char *name)
{
    const char *label = arena_printf(arena, "\n%s:", name);
    const char *line = strstr(read_entry(arena, pid, "status"), label);
    line = line ? line + strlen(label) : "";
    return arena_strndup(arena, line, strcspn(line, "\n"));
}

bool process_facts_read(pid_t pid, struct process_facts *facts)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    /* The name comes before, and may hold anything. */
    char *rest = strrchr(read_entry(&arena, pid, "stat"), ')');
    if (!rest || strlen(rest) < sizeof ") R")
        return false;
    rest += strlen(") ");
    *facts = (struct process_facts){.state = *rest};
    const char *field;
    for (int i = 0; (field = strsep(&rest, " ")); i++) {
        if (i == PARENT_FIELD)
            facts->parent = (pid_t)strtol(field, NULL, 10);
        else if (i == START_FIELD)
            facts->started = strtoull(field, NULL, 10);
    }
    return true;
}

bool process_has_exited(int pidfd)
{
    return poll(&(struct pollfd){.fd = pidfd, .events = POLLIN}, 1, 0) > 0;
}

static struct error *check_proc_is_ours(struct arena *arena)
{
    const char *self = path_read_link(arena, "/proc/self");
    if (self && strtol(self, NULL, 10) == getpid())
        return NULL;
    return error_hint(error_create(ERROR_FAILED, "/proc does not show xprobe's own PID namespace"),
                      "mount the proc file system of this PID namespace on /proc");
}

struct error *process_hold(pid_t pid, int *pidfd)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    TRY(check_proc_is_ours(&arena));
    long leader = strtol(read_status(&arena, pid, "Tgid"), NULL, 10);
    if (leader && leader != pid)
        return error_hint(
            error_create(ERROR_FAILED, "%d is a thread of %s", pid,
                         process_title(&arena, (pid_t)leader)),
            "name the process, %ld; for this thread alone, add 'if $tid == %d' to the probe",
            leader, pid);
    *pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    if (*pidfd < 0 && errno == ESRCH)
        return error_hint(error_create(ERROR_FAILED, "there is no process %d", pid),
                          "give the pid as ps shows it here, where xprobe runs");
    if (*pidfd < 0)
        return error_hint(error_from_errno(errno, "cannot watch process %d", pid),
                          "allow the pidfd_open system call, or raise the limit on open files");
    if (!process_has_exited(*pidfd))
        return NULL;
    fd_close(pidfd);
    return error_hint(error_create(ERROR_FAILED, "%s has exited", process_title(&arena, pid)),
                      "ps lists it only until its parent waits for it; name one that runs");
}

static bool has_program(struct arena *arena, pid_t thread)
{
    return path_read_link(arena, entry_path(arena, thread, "exe")) || errno == EACCES;
}

pid_t process_live_thread(pid_t pid)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    if (has_program(&arena, pid))
        return pid;
    struct strings threads = path_list_folder(&arena, entry_path(&arena, pid, "task"));
    for (size_t i = 0; i < threads.count; i++) {
        pid_t thread = (pid_t)strtol(threads.items[i], NULL, 10);
        if (has_program(&arena, thread))
            return thread;
    }
    return 0;
}

const char *process_title(struct arena *arena, pid_t pid)
{
    const char *name = read_entry(arena, pid, "comm");
    return *name ? arena_printf(arena, "process %d (%.*s)", pid, (int)strlen(name) - 1, name)
                 : arena_printf(arena, "process %d", pid);
}

bool processes_share_namespace(pid_t a, pid_t b, const char *kind)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    const char *name = arena_printf(&arena, "ns/%s", kind);
    return files_are_same(entry_path(&arena, a, name), entry_path(&arena, b, name));
}

const char *process_root(struct arena *arena, pid_t pid)
{
    const char *root = entry_path(arena, pid, "root");
    return processes_share_namespace(pid, getpid(), "mnt") && files_are_same(root, "/") ? "" : root;
}

const char *process_variable(struct arena *arena, pid_t pid, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer all = {0};
    file_read(entry_path(arena, pid, "environ"), &all);
    const char *text = buffer_text(&all);
    for (const char *entry = text; entry < text + all.length; entry += strlen(entry) + 1) {
        if (text_starts_with(entry, name) && entry[strlen(name)] == '=')
            return arena_strdup(arena, entry + strlen(name) + 1);
    }
    return NULL;
}

bool process_leads_namespace(pid_t pid)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    return pid != 1 && text_ends_with(read_status(&arena, pid, "NSpid"), "\t1");
}
