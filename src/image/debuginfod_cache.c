#include "image/debuginfod_cache.h"

#include <errno.h>
#include <ftw.h>
#include <md5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

enum {
    OPEN_FOLDERS = 4
};

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

const char *debuginfod_cache_folder(struct arena *arena)
{
    const char *home = variable_or("HOME", "");
    const char *usual = arena_printf(arena, "%s/.debuginfod_client_cache", home);
    if (!path_exists(usual))
        usual = arena_printf(arena, "%s/debuginfod_client",
                             variable_or("XDG_CACHE_HOME", arena_printf(arena, "%s/.cache", home)));
    return variable_or("DEBUGINFOD_CACHE_PATH", usual);
}

/* The library's names for sources differ between its versions. It expires any "source*". */
char *debuginfod_cache_path(const char *cache, const struct served_file *file, struct arena *arena)
{
    if (file->kind != SERVED_SOURCE)
        return arena_printf(arena, "%s/%s/%s", cache, file->build_id,
                            file->kind == SERVED_DEBUGINFO ? "debuginfo" : "executable");
    char digest[MD5_DIGEST_STRING_LENGTH];
    MD5Data((const uint8_t *)file->source, strlen(file->source), digest);
    return arena_printf(arena, "%s/%s/source-%s", cache, file->build_id, digest);
}

static bool make_folders_above(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool is_there = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
        *slash = '/';
        if (!is_there)
            return false;
    }
    return true;
}

struct error *staging_init(struct staging *staging, const char *cache)
{
    *staging = (struct staging){0};
    char *folder = arena_printf(&staging->arena, "%s/xprobe.XXXXXX", cache);
    if (!make_folders_above(folder) || !mkdtemp(folder))
        return error_from_errno(errno, "cannot write to the cache %s", cache);
    staging->folder = folder;
    staging->file = arena_printf(&staging->arena, "%s/download", folder);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void staging_deinit(struct staging *staging)
{
    if (staging->folder)
        nftw(staging->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    arena_deinit(&staging->arena);
}

struct error *staging_publish(struct staging *staging, const char *path)
{
    if (make_folders_above(arena_strdup(&staging->arena, path)) && rename(staging->file, path) == 0)
        return NULL;
    return error_from_errno(errno, "cannot write %s", path);
}
