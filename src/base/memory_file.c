#include "base/memory_file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/system.h"

struct error *memory_file_create(struct memory_file *file, struct bytes contents, const char *what)
{
    file->fd = memfd_create("xprobe", MFD_CLOEXEC);
    for (size_t done = 0; done < contents.size;) {
        ssize_t length =
            file->fd < 0 ? -1 : write(file->fd, contents.data + done, contents.size - done);
        if (length < 0)
            return error_hint(error_from_errno(errno, "cannot keep %s in memory", what),
                              "raise the limits on memory, open files and file size (ulimit)");
        done += (size_t)length;
    }
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
    return NULL;
}

void memory_file_close(struct memory_file *file)
{
    fd_close(&file->fd);
}
