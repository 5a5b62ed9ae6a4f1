#include "output/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system.h"

struct error *sink_open(struct sink *sink, const char *path)
{
    *sink = (struct sink){.name = "the standard output", .fd = STDOUT_FILENO};
    if (path && strcmp(path, "-") != 0) {
        sink->name = path;
        sink->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
        if (sink->fd < 0)
            return error_hint(error_from_errno(errno, "cannot write to %s", path),
                              "give -o a file in a folder that exists and is writable");
        sink->owns_fd = true;
    }
    struct stat status;
    sink->may_stall = fstat(sink->fd, &status) != 0 || !S_ISREG(status.st_mode);
    return NULL;
}

static struct error *explain_failure(const struct sink *sink, int number)
{
    return error_hint(error_from_errno(number, "cannot write to %s", sink->name),
                      "the output is incomplete; make room, or send it elsewhere with -o");
}

struct error *sink_close(struct sink *sink)
{
    bool failed = sink->owns_fd && close(sink->fd) != 0;
    sink->owns_fd = false;
    return failed ? explain_failure(sink, errno) : NULL;
}

void sink_deinit(struct sink *sink)
{
    error_destroy(sink_close(sink));
    buffer_deinit(&sink->pending);
}

static bool await_reader(const struct sink *sink, int cancel_fd, int64_t deadline_ns)
{
    for (;;) {
        int timeout_ms = -1;
        if (deadline_ns != SINK_NO_DEADLINE) {
            timeout_ms = (int)((deadline_ns - clock_ns(CLOCK_MONOTONIC)) / NS_PER_MS);
            if (timeout_ms <= 0)
                return false;
        }
        struct pollfd fds[] = {{.fd = sink->fd, .events = POLLOUT},
                               {.fd = cancel_fd, .events = POLLIN}};
        if (poll(fds, ARRAY_LENGTH(fds), timeout_ms) >= 0 || errno != EINTR)
            return fds[0].revents != 0;
    }
}

/* A pipe that polls as writable takes this much at once, without blocking. */
static size_t atomic_length(const char *text, size_t length)
{
    if (length <= PIPE_BUF)
        return length;
    const char *last_newline = memrchr(text, '\n', PIPE_BUF);
    return last_newline ? (size_t)(last_newline - text) + 1 : PIPE_BUF;
}

struct error *sink_flush(struct sink *sink, int cancel_fd, int64_t deadline_ns)
{
    struct buffer *pending = &sink->pending;
    struct error *error = NULL;
    size_t written = 0;
    while (written < pending->length && !sink->reader_gone && !error) {
        const char *rest = pending->data + written;
        size_t length = pending->length - written;
        if (sink->may_stall && !await_reader(sink, cancel_fd, deadline_ns))
            break;
        ssize_t result =
            write(sink->fd, rest, sink->may_stall ? atomic_length(rest, length) : length);
        if (result >= 0)
            written += (size_t)result;
        else if (errno == EPIPE || errno == ECONNRESET)
            sink->reader_gone = true;
        else if (errno != EINTR && errno != EAGAIN)
            error = explain_failure(sink, errno);
    }
    pending->length -= written;
    if (written)
        memmove(pending->data, pending->data + written, pending->length);
    return error;
}

uint64_t sink_discard(struct sink *sink)
{
    uint64_t lines = 0;
    for (size_t i = 0; i < sink->pending.length; i++)
        lines += sink->pending.data[i] == '\n';
    sink->pending.length = 0;
    return lines;
}

struct error *sink_finish(struct sink *sink)
{
    TRY(sink_flush(sink, -1, SINK_NO_DEADLINE));
    return sink_close(sink);
}

bool sink_is_stdout(const struct sink *sink)
{
    return !sink->owns_fd || files_are_same(sink->name, "/proc/self/fd/1");
}
