#include "image/search_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"
#include "base/text.h"
#include "image/elf_file.h"

static const char *join(struct arena *arena, const char *folder, const char *name)
{
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    return arena_printf(arena, "%.*s/%s", (int)length, folder, name + strspn(name, "/"));
}

const char *search_paths_rooted(const struct search_paths *paths, struct arena *arena,
                                const char *path)
{
    if (!paths->symfs)
        return paths->root ? join(arena, paths->root, path) : path;
    const char *joined = join(arena, paths->symfs, path);
    CLEANUP(fd_close) int file = path_open_under(paths->symfs, path, O_PATH);
    /* An absolute link that leads nowhere inside must not be followed outside. */
    if (file < 0)
        return errno == ENOENT && path_exists(joined) ? join(arena, joined, ".") : joined;
    const char *inside = path_absolute(arena, arena_printf(arena, "/proc/self/fd/%d", file));
    return files_are_same(inside, joined) || text_starts_with(inside, "/proc/self/") ? joined
                                                                                     : inside;
}

const char *search_paths_unrooted(const struct search_paths *paths, struct arena *arena,
                                  const char *path)
{
    path = path_absolute(arena, path);
    if (path_root_length(path))
        return path + path_root_length(path);
    const char *root = paths->symfs ? path_absolute(arena, paths->symfs) : "";
    return text_starts_with(path, root) && path[strlen(root)] == '/' ? path + strlen(root) : path;
}

void search_paths_add_loose(const struct search_paths *paths, struct arena *arena, const char *name,
                            struct strings *candidates)
{
    for (size_t i = 0; i < paths->debug_folders.count; i++)
        strings_add(candidates, arena, join(arena, paths->debug_folders.items[i], name));
}

void search_paths_add_debug(const struct search_paths *paths, struct arena *arena, const char *name,
                            struct strings *candidates)
{
    search_paths_add_loose(paths, arena, name, candidates);
    const char *path = join(arena, SYSTEM_DEBUG_FOLDER, name);
    if (paths->root)
        strings_add(candidates, arena, join(arena, paths->root, path));
    strings_add(candidates, arena, paths->symfs ? search_paths_rooted(paths, arena, path) : path);
}

void search_paths_add_build_id(const struct search_paths *paths, struct arena *arena,
                               struct bytes build_id, struct strings *candidates)
{
    const char *id = build_id_text(arena, build_id);
    if (build_id.size >= 2)
        search_paths_add_debug(
            paths, arena, arena_printf(arena, ".build-id/%.2s/%s.debug", id, id + 2), candidates);
}
