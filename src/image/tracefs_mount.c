#include "image/tracefs_mount.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/path.h"

struct error *tracefs_error(int number, const char *verb, const char *path)
{
    struct error *error = error_from_errno(number, "cannot %s %s", verb, path);
    if (number == EROFS)
        return error_hint(error,
                          "tracefs is mounted read-only: mount -o remount,rw " TRACEFS_USUAL_PLACE);
    if (number != EACCES && number != EPERM)
        return error;
    if (geteuid() != 0)
        return error_hint(
            error, "tracefs is open only to root: run xprobe with sudo, or with CAP_DAC_OVERRIDE");
    return error_hint(error, "lockdown or a security module may forbid it: see xprobe --check");
}

/* debugfs has tracefs in a folder of its own, which the kernel fills when it is first used. */
static void add_mounts(struct arena *arena, const char *type, const char *folder,
                       struct strings *places)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return;
    for (const struct mntent *mount; (mount = getmntent(mounts));) {
        if (strcmp(mount->mnt_type, type) == 0)
            strings_add(places, arena, arena_printf(arena, "%s%s", mount->mnt_dir, folder));
    }
    endmntent(mounts);
}

/* 0, or an errno. A part of tracefs that is mounted by itself, such as an instance, will not do. */
static int check_place(struct arena *arena, const char *place)
{
    struct statfs status;
    if (statfs(arena_printf(arena, "%s/events", place), &status) != 0)
        return errno;
    if (status.f_type != TRACEFS_MAGIC)
        return ENOENT;
    return path_exists(arena_printf(arena, "%s/README", place)) ? 0 : errno;
}

struct error *tracefs_find(struct arena *arena, const char **path)
{
    struct strings places = {0};
    strings_add(&places, arena, TRACEFS_USUAL_PLACE);
    add_mounts(arena, "tracefs", "", &places);
    add_mounts(arena, "debugfs", "/tracing", &places);

    const char *forbidden = NULL;
    for (size_t i = 0; i < places.count; i++) {
        int number = check_place(arena, places.items[i]);
        if (number == 0) {
            *path = places.items[i];
            return NULL;
        }
        if (number == EACCES && !forbidden)
            forbidden = places.items[i];
    }
    if (forbidden)
        return tracefs_error(EACCES, "read", forbidden);
    return error_hint(error_create(ERROR_FAILED, "tracefs is not mounted"),
                      "as root: mount -t tracefs nodev " TRACEFS_USUAL_PLACE);
}
