#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void path_list_split(struct arena *arena, const char *list, struct strings *folders)
{
    char *rest = arena_strdup(arena, list);
    for (const char *folder; (folder = strsep(&rest, ":"));)
        strings_add(folders, arena, *folder ? folder : ".");
}

const char *program_on_path(struct arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return name;
    const char *list = getenv("PATH");
    struct strings folders = {0};
    path_list_split(arena, list ? list : "/usr/local/bin:/usr/bin:/bin", &folders);
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = arena_printf(arena, "%s/%s", folders.items[i], name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

char *path_absolute(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return arena_strdup(arena, realpath(path, resolved) ? resolved : path);
}
