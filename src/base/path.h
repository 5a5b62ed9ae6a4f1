/* From a path to its file. One that starts with /proc/PID/root/ is followed as that process would
 * follow it: neither a symbolic link nor ".." leads out of its root. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "base/arena.h"

/* Of the /proc/PID/root that `path` starts with, or 0. */
size_t path_root_length(const char *path);

/* Like open, and always with O_CLOEXEC. */
int path_open(const char *path, int flags);
/* The same, as after a chroot to the folder `root`. */
int path_open_under(const char *root, const char *path, int flags);
/* On failure errno says why. */
bool path_stat(const char *path, struct stat *status);
/* These two count the capabilities of a user other than root, which access() ignores. */
bool path_exists(const char *path);
bool path_may_run(const char *path);
/* What a symbolic link holds; NULL if it cannot be read. */
const char *path_read_link(struct arena *arena, const char *path);
/* The names in a folder, sorted, without those that start with a dot. */
struct strings path_list_folder(struct arena *arena, const char *path);

/* The first executable called `name` on PATH, or `name` itself if it has a slash; else NULL. */
const char *program_on_path(struct arena *arena, const char *name);
/* The same for a colon-separated list of folders, each under `root`. */
const char *program_in_folders(struct arena *arena, const char *root, const char *list,
                               const char *name);

/* Without symbolic links; `path` as it is if it cannot be followed. */
NEVER_NULL char *path_absolute(struct arena *arena, const char *path);

/* Adds the entries of a colon-separated list, an empty one as ".". */
void path_list_split(struct arena *arena, const char *list, struct strings *folders);
