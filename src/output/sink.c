#include "output/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system.h"

static struct error *explain_unwritable(const char *path, int number)
{
    return error_hint(error_from_errno(number, "cannot write to %s", path),
                      "give -o a file in a folder that exists and is writable");
}

struct error *sink_open(struct sink *sink, const char *path)
{
    *sink = (struct sink){.name = "the standard output", .fd = STDOUT_FILENO};
    if (path && strcmp(path, "-") != 0) {
        sink->name = path;
        sink->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
        if (sink->fd < 0)
            return explain_unwritable(path, errno);
        sink->owns_fd = true;
    }
    struct stat status;
    sink->may_stall = fstat(sink->fd, &status) != 0 || !S_ISREG(status.st_mode);
    return NULL;
}

/* Beside the file, under a name that a collector of *.prom ignores. */
static int open_draft(const struct sink *sink, struct buffer *name)
{
    uint32_t tag = 0;
    if (getrandom(&tag, sizeof tag, GRND_INSECURE) < 0)
        return -1;
    buffer_printf(name, "%s.%08x.tmp", sink->replaced_path, tag);
    return open(buffer_text(name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

struct error *sink_open_replacing(struct sink *sink, const char *path)
{
    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    if (!path || strcmp(path, "-") == 0 ||
        (exists && (!S_ISREG(status.st_mode) || files_are_same(path, "/proc/self/fd/1"))))
        return sink_open(sink, path);
    *sink = (struct sink){
        .name = path, .fd = -1, .replaced_path = exists ? realpath(path, NULL) : strdup(path)};
    CLEANUP(buffer_deinit) struct buffer name = {0};
    CLEANUP(fd_close) int draft = sink->replaced_path ? open_draft(sink, &name) : -1;
    if (draft < 0)
        return explain_unwritable(path, errno);
    unlink(buffer_text(&name));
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
    free(sink->replaced_path);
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

static struct error *write_pending(struct sink *sink, int cancel_fd, int64_t deadline_ns)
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
    sink->written += written;
    if (written)
        memmove(pending->data, pending->data + written, pending->length);
    return error;
}

static struct error *replace_file(struct sink *sink)
{
    CLEANUP(buffer_deinit) struct buffer name = {0};
    sink->fd = open_draft(sink, &name);
    if (sink->fd < 0)
        return explain_failure(sink, errno);
    struct stat earlier;
    if (stat(sink->replaced_path, &earlier) == 0)
        fchmod(sink->fd, earlier.st_mode & ACCESSPERMS);
    struct error *error = write_pending(sink, -1, SINK_NO_DEADLINE);
    bool is_whole = close(sink->fd) == 0;
    sink->fd = -1;
    if (!error && (!is_whole || rename(buffer_text(&name), sink->replaced_path) != 0))
        error = explain_failure(sink, errno);
    if (error)
        unlink(buffer_text(&name));
    return error;
}

struct error *sink_flush(struct sink *sink, int cancel_fd, int64_t deadline_ns)
{
    if (sink->replaced_path && sink->pending.length)
        return replace_file(sink);
    return write_pending(sink, cancel_fd, deadline_ns);
}

struct error *sink_finish(struct sink *sink)
{
    TRY(sink_flush(sink, -1, SINK_NO_DEADLINE));
    return sink_close(sink);
}

bool sink_is_stdout(const struct sink *sink)
{
    return (!sink->owns_fd && !sink->replaced_path) ||
           files_are_same(sink->name, "/proc/self/fd/1");
}
