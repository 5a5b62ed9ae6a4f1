/* Small wrappers around the operating system: descriptors, clocks and short files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "base/buffer.h"
#include "base/error.h"

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

/* Closes `*fd` unless it is negative, and makes it negative. */
void fd_close(int *fd);

/* Refuses unless some dozens more files can be opened. A search takes what it cannot open for a
 * missing file, and libbpf for a missing feature, so neither can be trusted without them. */
struct error *fd_require_spare(void);

/* Raises a soft limit to the hard one, and returns what it was. */
struct rlimit limit_raise(unsigned resource);

/* Gives this thread a stack for signal handlers, unless it has one, such as a sanitizer's. A cycle
 * in a file can use up the ordinary stack. It is never freed. */
void signal_stack_provide(void);

/* A number from linux/magic.h, or 0. */
long fd_file_system(int fd);
/* Opens for reading what an O_PATH descriptor stands for. Negative if that fails. */
int fd_reopen(int fd);
/* Opens a regular file for reading. Opening a device or a FIFO would be an act in itself, so of
 * anything else the descriptor only tells the kind. */
int file_open_if_regular(const char *path);

int64_t clock_ns(clockid_t clock);

/* Appends a whole file, such as one in /sys. On failure errno says why. */
bool file_read(const char *path, struct buffer *contents);
/* The same for a path that someone else controls: a device or a FIFO is refused, and a larger file
 * with EFBIG. Only the size that stat gives is read, so nothing is taken out of /proc/kmsg. */
bool file_read_regular(const char *path, size_t limit, struct buffer *contents);

/* Whether both paths exist and lead to one file. */
bool files_are_same(const char *a, const char *b);
/* Whether a file has the size and the time of its last write that it had. */
bool file_is_unchanged(const struct stat *earlier, const struct stat *later);
/* `path` may be NULL. */
bool file_is_regular(const char *path);
