#include "live/view.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"
#include "base/table.h"
#include "base/text.h"

#define DELETED " (deleted)"

void running_files_add(struct running_files *files, struct arena *arena, struct running_file file)
{
    files->items = arena_grow(arena, files->items, files->count, sizeof file);
    files->items[files->count++] = file;
}

/* /proc gives a path from xprobe's root if it can, and so after a chroot. */
const char *view_path_in_root(struct arena *arena, const char *root, const char *seen)
{
    const char *top = *root ? path_read_link(arena, root) : NULL;
    size_t length = top && top[1] && text_starts_with(seen, top) ? strlen(top) : 0;
    seen += seen[length] == '/' || !seen[length] ? length : 0;
    return arena_printf(arena, "%s%.*s", root,
                        (int)(strlen(seen) - (text_ends_with(seen, DELETED) ? strlen(DELETED) : 0)),
                        seen);
}

/* Without root, there is only the inode's number to go by. */
static bool is_still_at_path(const char *link, const char *path, uint64_t inode)
{
    struct stat status;
    return file_is_regular(link) ? files_are_same(link, path)
                                 : path_stat(path, &status) && status.st_ino == inode;
}

/* What a process has loaded before a chroot lies outside its root. */
static const char *root_of_file(struct arena *arena, pid_t thread, const char *root,
                                const char *seen)
{
    const char *top = *root ? path_read_link(arena, root) : NULL;
    return top && top[1] && !text_starts_with(seen, arena_printf(arena, "%s/", top)) &&
                   processes_share_namespace(thread, getpid(), "mnt")
               ? ""
               : root;
}

static struct running_file describe(struct arena *arena, pid_t thread, const char *root,
                                    const struct code_mapping *mapping)
{
    root = root_of_file(arena, thread, root, mapping->path);
    const char *path = view_path_in_root(arena, root, mapping->path);
    const char *link = maps_file_link(arena, thread, mapping);
    const char *program = arena_printf(arena, "/proc/%d/exe", thread);
    const char *program_path = path_read_link(arena, program);
    if (program_path && strcmp(program_path, mapping->path) == 0 &&
        (!file_is_regular(link) || files_are_same(link, program)))
        link = program;
    return (struct running_file){
        root, path, is_still_at_path(link, path, mapping->inode) ? path : link, thread, *mapping};
}

/* The guide is likelier to outlast the set-up than a process that it has started. */
static const char *lasting_root(const struct view *view, pid_t thread)
{
    const char *root = process_root(view->arena, thread);
    return *root && processes_share_namespace(thread, view->guide, "mnt") &&
                   files_are_same(root, view_root(view))
               ? view_root(view)
               : root;
}

struct running_files view_mapped_files(const struct view *view)
{
    struct arena *arena = view->arena;
    struct pids processes = view->processes;
    struct running_files files = {0};
    struct table seen = {0};
    for (size_t i = 0; i < processes.count; i++) {
        pid_t thread = process_live_thread(processes.items[i]);
        struct code_mappings mappings = maps_read(arena, thread);
        const char *root = lasting_root(view, thread);
        /* The snapshots of a btrfs have one device, and the same numbers for their inodes. */
        struct stat top = {0};
        stat(*root ? root : "/", &top);
        for (const struct code_mapping *mapping = mappings.items;
             mapping < mappings.items + mappings.count; mapping++) {
            const char *key =
                arena_printf(arena, "%ju %" PRIu64 " %" PRIu64 " %s", (uintmax_t)top.st_dev,
                             mapping->device, mapping->inode, mapping->path);
            void **known = table_at(&seen, arena, key, strlen(key));
            if (!*known && mapping->inode && mapping->path[0] == '/')
                running_files_add(&files, arena, describe(arena, thread, root, mapping));
            *known = arena;
        }
    }
    return files;
}

const char *view_root(const struct view *view)
{
    return view->guide ? process_root(view->arena, view->guide) : "";
}

void running_files_add_unmapped(struct running_files *files, struct arena *arena, const char *root,
                                const char *path)
{
    if (file_is_regular(path))
        running_files_add(files, arena,
                          (struct running_file){.root = root, .path = path, .opened_by = path});
}

void view_add_replacements(const struct view *view, struct running_files *files)
{
    for (size_t i = 0, count = files->count; view->has_newcomers && i < count; i++) {
        if (running_file_is_gone(&files->items[i]))
            running_files_add_unmapped(files, view->arena, files->items[i].root,
                                       files->items[i].path);
    }
}

struct running_files view_executables(const struct view *view)
{
    struct arena *arena = view->arena;
    struct running_files programs = {0};
    for (size_t i = 0; i < view->leaders.count; i++) {
        pid_t thread = process_live_thread(view->leaders.items[i]);
        const char *link = arena_printf(arena, "/proc/%d/exe", thread);
        const char *seen = path_read_link(arena, link);
        if (!seen)
            continue;
        struct code_mappings mappings = maps_read(arena, thread);
        struct code_mapping mapping = {0};
        for (size_t j = 0; j < mappings.count && !mapping.path; j++)
            mapping = strcmp(mappings.items[j].path, seen) == 0 ? mappings.items[j] : mapping;
        const char *root = root_of_file(arena, thread, process_root(arena, thread), seen);
        const char *path = view_path_in_root(arena, root, seen);
        running_files_add(&programs, arena,
                          (struct running_file){root, path,
                                                files_are_same(link, path) ? path : link, thread,
                                                mapping});
    }
    view_add_replacements(view, &programs);
    return programs;
}
