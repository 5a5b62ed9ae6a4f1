#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/path.h"

enum {
    SPARE_DESCRIPTORS = 48,
    SIGNAL_STACK_SIZE = 128 * 1024
};

void fd_close(int *fd)
{
    int earlier_errno = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = earlier_errno;
}

struct error *fd_require_spare(void)
{
    int spare = 0;
    for (int fd = getdtablesize() - 1; fd >= 0 && spare < SPARE_DESCRIPTORS; fd--)
        spare += fcntl(fd, F_GETFD) < 0;
    if (spare == SPARE_DESCRIPTORS)
        return NULL;
    return error_from_errno(EMFILE, "cannot keep %d descriptors free", SPARE_DESCRIPTORS);
}

struct rlimit limit_raise(unsigned resource)
{
    struct rlimit earlier;
    getrlimit(resource, &earlier);
    setrlimit(resource, &(struct rlimit){earlier.rlim_max, earlier.rlim_max});
    return earlier;
}

void signal_stack_provide(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_sp = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                      .ss_size = SIGNAL_STACK_SIZE};
    if (stack.ss_sp != MAP_FAILED)
        sigaltstack(&stack, NULL);
}

long fd_file_system(int fd)
{
    struct statfs status;
    return fstatfs(fd, &status) == 0 ? status.f_type : 0;
}

int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

bool file_read(const char *path, struct buffer *contents)
{
    enum {
        CHUNK = 4096
    };
    CLEANUP(fd_close) int fd = path_open(path, O_RDONLY);
    if (fd < 0)
        return false;
    ssize_t length;
    while ((length = read(fd, buffer_room(contents, CHUNK), CHUNK)) > 0)
        contents->length += (size_t)length;
    return length == 0;
}

int file_open_if_regular(const char *path)
{
    struct stat status;
    int found = path_open(path, O_PATH);
    if (found < 0 || fstat(found, &status) != 0 || !S_ISREG(status.st_mode))
        return found;
    int fd = fd_reopen(found);
    bool lacks_proc = fd < 0 && errno == ENOENT;
    int failure = errno;
    close(found);
    errno = failure;
    return lacks_proc ? path_open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY) : fd;
}

bool file_read_regular(const char *path, size_t limit, struct buffer *contents)
{
    struct stat status;
    CLEANUP(fd_close) int fd = file_open_if_regular(path);
    if (fd < 0 || fstat(fd, &status) != 0)
        return false;
    size_t size = (size_t)status.st_size;
    if (!S_ISREG(status.st_mode) || size > limit) {
        errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return false;
    }
    ssize_t length = size ? read(fd, buffer_room(contents, size), size) : 0;
    if (length != status.st_size) {
        errno = length < 0 ? errno : EIO;
        return false;
    }
    contents->length += size;
    return true;
}

bool files_are_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return path_stat(a, &first) && path_stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_is_regular(const char *path)
{
    struct stat status;
    return path && path_stat(path, &status) && S_ISREG(status.st_mode);
}

int fd_reopen(int fd)
{
    CLEANUP(buffer_deinit) struct buffer path = {0};
    buffer_printf(&path, "/proc/self/fd/%d", fd);
    return open(buffer_text(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool file_is_unchanged(const struct stat *earlier, const struct stat *later)
{
    return earlier->st_size == later->st_size && earlier->st_mtim.tv_sec == later->st_mtim.tv_sec &&
           earlier->st_mtim.tv_nsec == later->st_mtim.tv_nsec;
}
