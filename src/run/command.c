#include "run/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"

static struct error *explain_cannot_run(const char *path, int number)
{
    struct error *error = error_from_errno(number, "cannot run %s", path);
    if (number == EACCES)
        return error_hint(error, "make it executable with chmod +x");
    if (number == ENOENT && path_exists(path))
        return error_hint(error, "the interpreter or dynamic loader that it names is missing");
    return error_hint(error, "check the command after --");
}

struct error *command_find(struct arena *arena, const char *name, const char **path)
{
    *path = program_on_path(arena, name);
    if (!*path) {
        struct error *error = error_create(ERROR_FAILED, "command '%s' not found on PATH", name);
        if (*name && path_may_run(name))
            return error_hint(error, "did you mean './%s'?", name);
        return error_hint(error, "give its path; sudo may have changed PATH");
    }
    struct stat status;
    if (stat(*path, &status) != 0 || !path_may_run(*path))
        return explain_cannot_run(*path, errno);
    return S_ISDIR(status.st_mode) ? explain_cannot_run(*path, EISDIR) : NULL;
}

_Noreturn static void become_command(const struct command_setup *setup, int failure_pipe)
{
    *setup->shared_pid = getpid();
    if (setup->stdout_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    setrlimit(RLIMIT_NOFILE, &setup->heritage.open_files);
    setrlimit(RLIMIT_MEMLOCK, &setup->heritage.locked_memory);
    sigprocmask(SIG_SETMASK, &setup->heritage.signal_mask, NULL);
    /* Unlike execv, this hands a script without "#!" to the shell. */
    execvp(setup->path, setup->arguments);
    int number = errno;
    _exit(write(failure_pipe, &number, sizeof number) < 0 ? 126 : 127);
}

struct error *command_start(struct command *command, const struct command_setup *setup)
{
    /* Were SIGCHLD ignored, the kernel would discard the exit status. */
    bool ignored_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return explain_cannot_run(setup->path, errno);
    CLEANUP(fd_close) int read_end = ends[0];
    CLEANUP(fd_close) int write_end = ends[1];

    pid_t pid = fork();
    if (pid < 0)
        return explain_cannot_run(setup->path, errno);
    if (pid == 0) {
        if (ignored_children)
            signal(SIGCHLD, SIG_IGN);
        become_command(setup, write_end);
    }
    fd_close(&write_end);

    int number;
    if (read(read_end, &number, sizeof number) == sizeof number) {
        waitpid(pid, NULL, 0);
        return explain_cannot_run(setup->path, number);
    }
    *command = (struct command){.pid = pid, .pidfd = (int)syscall(SYS_pidfd_open, pid, 0)};
    if (command->pidfd < 0)
        return error_hint(error_from_errno(errno, "cannot watch the command, process %d", pid),
                          "allow the pidfd_open system call");
    return NULL;
}

void command_deinit(struct command *command)
{
    if (command->pid)
        fd_close(&command->pidfd);
}

bool command_wait(struct command *command, int timeout_ms, int *wait_status)
{
    struct pollfd exited = {.fd = command->pidfd, .events = POLLIN};
    poll(&exited, 1, timeout_ms);
    return waitpid(command->pid, wait_status, WNOHANG) == command->pid;
}
