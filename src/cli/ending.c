#include "cli/ending.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "cli/closing.h"

enum {
    COMMAND_GRACE_MS = 2000,
    SHELL_SIGNAL_BASE = 128
};

static int shell_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? SHELL_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

/* A COMMAND that outlives the trace is asked to end, and never killed. Returns its exit status. */
static int end_command(struct command *command, struct received_signal signal)
{
    int status;
    if (command_wait(command, 0, &status))
        return shell_status(status);
    if (!signal.from_terminal)
        kill(command->pid, signal.number ? signal.number : SIGTERM);
    if (!command_wait(command, COMMAND_GRACE_MS, &status)) {
        report_warning("the command has not ended, and is left running as process %d",
                       command->pid);
        return 0;
    }
    /* Reaching -c or --for is success, although the command had to be stopped for it. */
    bool stopped_by_limit = !signal.number && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM;
    return stopped_by_limit ? 0 : shell_status(status);
}

/* A write to a traced file is no reason to stop the COMMAND, which may be the writer. */
static void await_command(struct stream *stream, struct command *command)
{
    watch_await_command(stream->watch, command->pidfd);
    end_command(command, watch_take_signal(stream->watch));
}

/* Returns the process that goes on with it, or 0. */
static pid_t remove_probes(struct job *job, struct stream *stream)
{
    /* The kernel would take each breakpoint out of xprobe's own mappings too. */
    targets_close_files(&job->targets);
    pid_t remover = links_detach(&stream->tracer->links);
    file_watch_release(stream->files);
    return remover;
}

static void report_remover(const struct job *job, const struct stream *stream, pid_t remover)
{
    report_note(job->options->verbosity, VERBOSITY_NORMAL,
                "the probes are idle, and are being removed in the background by process %d",
                remover);
    if (stream->files->count)
        report_note(job->options->verbosity, VERBOSITY_NORMAL,
                    "until it ends, replace a traced file with mv or install, and not with cp");
}

struct error *trace_to_its_end(struct job *job, struct stream *stream, struct command *command,
                               int *exit_status)
{
    struct error *error = stream_run(stream);
    bool spares_command = stream->files->write != NULL;
    if (!error)
        error = stream_finish(stream);
    spares_command &= !error && !stream->stop_signal.number;
    struct error *write = file_watch_finish(stream->files);
    /* Removing them is slow, so it comes last unless a writer would have to wait for a reader. */
    bool is_urgent = !error && (write || report_would_block());
    pid_t remover = is_urgent ? remove_probes(job, stream) : 0;
    if (command->pid && !spares_command)
        *exit_status = end_command(command, stream->stop_signal);
    if (error) {
        error_destroy(write);
        return error;
    }
    /* With 2>&1, the reader that was given up on would hold up these lines too. */
    bool is_heard = !stream->gave_up || !report_would_block();
    if (is_heard) {
        module_watch_report(&stream->modules, true);
        file_watch_report(stream->files);
        if (job->plan.aggregate_count && stream->sink->pending.length && !stream->sink->reader_gone)
            report_warning("the last results are missing because their reader could not keep up; "
                           "write to a file with -o");
        closing_report(job->options, &job->plan, &stream->summary);
    }
    if (!is_urgent)
        remover = remove_probes(job, stream);
    if (remover && is_heard)
        report_remover(job, stream, remover);
    if (write)
        *exit_status = EXIT_FAILURE;
    if (write && is_heard)
        report_error(write);
    else
        error_destroy(write);
    if (command->pid && spares_command)
        await_command(stream, command);
    return NULL;
}
