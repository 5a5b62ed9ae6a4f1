#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"

/* The kernel gives up on ".." whenever anything on the machine is renamed or mounted meanwhile. */
enum {
    RESOLVE_TRIES = 64
};

size_t path_root_length(const char *path)
{
    if (!text_starts_with(path, "/proc/"))
        return 0;
    const char *pid = path + strlen("/proc/");
    const char *rest = pid + strspn(pid, TEXT_DIGITS);
    return rest > pid && text_starts_with(rest, "/root/") ? (size_t)(rest - path) + strlen("/root")
                                                          : 0;
}

int path_open_under(const char *root, const char *path, int flags)
{
    CLEANUP(fd_close) int top = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC,
                           .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    for (int tries = 0; top >= 0 && tries < RESOLVE_TRIES; tries++) {
        int fd = (int)syscall(SYS_openat2, top, path, &how, sizeof how);
        if (fd >= 0 || errno != EAGAIN)
            return fd;
    }
    return -1;
}

int path_open(const char *path, int flags)
{
    size_t length = path_root_length(path);
    if (!length)
        return open(path, flags | O_CLOEXEC);
    CLEANUP(buffer_deinit) struct buffer root = {0};
    buffer_add(&root, path, length);
    return path_open_under(buffer_text(&root), path + length, flags);
}

bool path_stat(const char *path, struct stat *status)
{
    if (!path_root_length(path))
        return stat(path, status) == 0;
    CLEANUP(fd_close) int fd = path_open(path, O_PATH);
    return fd >= 0 && fstat(fd, status) == 0;
}

bool path_exists(const char *path)
{
    return path_stat(path, &(struct stat){0});
}

bool path_may_run(const char *path)
{
    /* An old seccomp profile answers EPERM to the call that AT_EACCESS takes. */
    return access(path, X_OK) == 0 || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0;
}

const char *path_read_link(struct arena *arena, const char *path)
{
    char text[PATH_MAX];
    ssize_t length = readlink(path, text, sizeof text);
    return length > 0 ? arena_strndup(arena, text, (size_t)length) : NULL;
}

struct strings path_list_folder(struct arena *arena, const char *path)
{
    struct strings names = {0};
    struct dirent **entries = NULL;
    CLEANUP(fd_close) int folder = path_open(path, O_PATH | O_DIRECTORY);
    int count = folder < 0 ? 0 : scandirat(folder, ".", &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            strings_add(&names, arena, arena_strdup(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

void path_list_split(struct arena *arena, const char *list, struct strings *folders)
{
    char *rest = arena_strdup(arena, list);
    for (const char *folder; (folder = strsep(&rest, ":"));)
        strings_add(folders, arena, *folder ? folder : ".");
}

const char *program_in_folders(struct arena *arena, const char *root, const char *list,
                               const char *name)
{
    struct strings folders = {0};
    path_list_split(arena, list, &folders);
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        const char *path = arena_printf(arena, "%s%s%s/%s", root,
                                        *root && *folder != '/' ? "/" : "", folder, name);
        struct stat status;
        if (path_stat(path, &status) && S_ISREG(status.st_mode) &&
            (*root ? (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0 : path_may_run(path)))
            return path;
    }
    return NULL;
}

const char *program_on_path(struct arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return name;
    const char *list = getenv("PATH");
    return program_in_folders(arena, "", list ? list : "/usr/local/bin:/usr/bin:/bin", name);
}

/* realpath would take /proc/PID/root for a link to "/". */
static char *absolute_in_root(struct arena *arena, const char *path, size_t root_length)
{
    const char *root = arena_strndup(arena, path, root_length);
    CLEANUP(fd_close) int fd = path_open(path, O_PATH);
    const char *top = path_read_link(arena, root);
    const char *whole = path_read_link(arena, arena_printf(arena, "/proc/self/fd/%d", fd));
    if (!top || !whole || !text_starts_with(whole, top))
        return arena_strdup(arena, path);
    return arena_printf(arena, "%s%s", root, whole + (top[1] ? strlen(top) : 0));
}

char *path_absolute(struct arena *arena, const char *path)
{
    size_t root_length = path_root_length(path);
    if (root_length)
        return absolute_in_root(arena, path, root_length);
    char resolved[PATH_MAX];
    return arena_strdup(arena, realpath(path, resolved) ? resolved : path);
}
