#include "live/view.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/path.h"
#include "base/suggest.h"
#include "base/system.h"
#include "base/table.h"
#include "base/text.h"
#include "image/library_names.h"

#define DELETED " (deleted)"
#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static void files_add(struct running_files *files, struct arena *arena, struct running_file file)
{
    files->items = arena_grow(arena, files->items, files->count, sizeof file);
    files->items[files->count++] = file;
}

/* /proc gives a path from xprobe's root if it can, and so after a chroot. */
static const char *inside_root(struct arena *arena, const char *root, const char *seen)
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

static struct running_file describe(struct arena *arena, pid_t thread, const char *root,
                                    const struct code_mapping *mapping)
{
    const char *path = inside_root(arena, root, mapping->path);
    const char *link = maps_file_link(arena, thread, mapping);
    const char *program = arena_printf(arena, "/proc/%d/exe", thread);
    const char *program_path = path_read_link(arena, program);
    if (program_path && strcmp(program_path, mapping->path) == 0 &&
        (!file_is_regular(link) || files_are_same(link, program)))
        link = program;
    return (struct running_file){
        root, path, is_still_at_path(link, path, mapping->inode) ? path : link, thread, *mapping};
}

static struct running_files list_mapped(struct arena *arena, struct pids processes)
{
    struct running_files files = {0};
    struct table seen = {0};
    for (size_t i = 0; i < processes.count; i++) {
        pid_t thread = process_live_thread(processes.items[i]);
        struct code_mappings mappings = maps_read(arena, thread);
        const char *root = process_root(arena, thread);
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
                files_add(&files, arena, describe(arena, thread, root, mapping));
            *known = arena;
        }
    }
    return files;
}

struct running_files view_mapped_files(const struct view *view)
{
    return list_mapped(view->arena, view->processes);
}

const char *view_root(const struct view *view)
{
    return view->guide ? process_root(view->arena, view->guide) : "";
}

static void add_unmapped(struct running_files *files, struct arena *arena, const char *root,
                         const char *path)
{
    if (file_is_regular(path))
        files_add(files, arena,
                  (struct running_file){.root = root, .path = path, .opened_by = path});
}

/* What starts from now on runs the file that has taken the old one's place. */
static void add_replacements(const struct view *view, struct running_files *files)
{
    for (size_t i = 0, count = files->count; view->has_newcomers && i < count; i++) {
        if (running_file_is_gone(&files->items[i]))
            add_unmapped(files, view->arena, files->items[i].root, files->items[i].path);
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
        const char *root = process_root(arena, thread);
        const char *path = inside_root(arena, root, seen);
        files_add(&programs, arena,
                  (struct running_file){root, path, files_are_same(link, path) ? path : link,
                                        thread, mapping});
    }
    add_replacements(view, &programs);
    return programs;
}

/* Absolute, and without the root. xprobe's folder counts if the root is the same folder as its own,
 * as for a service that has only a /tmp to itself. */
static const char *from_current_folder(const struct view *view, const char *root, const char *name)
{
    struct arena *arena = view->arena;
    if (name[0] == '/')
        return name;
    if (!*root || files_are_same(root, "/"))
        return arena_printf(arena, "%s/%s", path_absolute(arena, "."), name);
    const char *folder = path_read_link(arena, arena_printf(arena, "/proc/%d/cwd", view->guide));
    return arena_printf(arena, "%s/%s",
                        folder ? inside_root(arena, root, folder) + strlen(root) : "", name);
}

/* The path that `name` stands for, without the root; NULL if it can only be a library's. */
static const char *locate(const struct view *view, const char *root, const char *name)
{
    struct arena *arena = view->arena;
    const char *here = from_current_folder(view, root, name);
    if (strchr(name, '/') || file_is_regular(arena_printf(arena, "%s%s", root, here)))
        return here;
    const char *lists[] = {process_variable(arena, view->guide, "PATH"),
                           *root ? NULL : process_variable(arena, getpid(), "PATH"), USUAL_PATH};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        const char *path = lists[i] ? program_in_folders(arena, root, lists[i], name) : NULL;
        if (path)
            return from_current_folder(view, root, path + strlen(root));
    }
    return NULL;
}

static bool is_file_at(struct arena *arena, const struct running_file *file, const char *wanted)
{
    const char *path = arena_printf(arena, "%s%s", file->root, wanted);
    if (files_are_same(file->opened_by, path) ||
        strcmp(file->path, path_absolute(arena, path)) == 0)
        return true;
    /* It may have been deleted, or a link may lead to a newer version beside it by now. */
    const char *name = basename(path);
    const char *folder = path_absolute(arena, arena_strndup(arena, path, (size_t)(name - path)));
    const char *own_name = basename(file->path);
    return files_are_same(folder, arena_strndup(arena, file->path, (size_t)(own_name - file->path)))
               ? strcmp(own_name, name) == 0 ||
                     (strstr(name, ".so") &&
                      library_has_short_name(file->path, file->opened_by, name))
               : strcmp(file->path, path) == 0;
}

static struct error *explain_absence(const struct view *view, struct running_files mapped,
                                     const char *name)
{
    struct error *error = error_create(ERROR_FAILED, "%s has no %s '%s'", view->title,
                                       strchr(name, '/') ? "file" : "program or library", name);
    struct strings names = {0};
    for (size_t i = 0; i < mapped.count; i++) {
        if (!strings_have(names, basename(mapped.items[i].path)))
            strings_add(&names, view->arena, basename(mapped.items[i].path));
    }
    if (*view_root(view) && file_is_regular(name))
        return error_hint(error, "that file is outside its root; give -x the path as it is inside");
    if (names.count)
        return suggest_among(error, basename(name), "It has loaded", &names);
    return error_hint(error, "%s",
                      geteuid() ? "xprobe may not see its files: run it with sudo"
                                : "give -x the path of the program or library");
}

static struct error *add_installed(const struct view *view, const char *name, const char *wanted,
                                   struct running_files *files)
{
    struct arena *arena = view->arena;
    const char *root = view_root(view);
    const char *path = wanted ? arena_printf(arena, "%s%s", root, wanted) : NULL;
    const char *library_path = process_variable(arena, view->guide, "LD_LIBRARY_PATH");
    struct search_paths paths = {.root = *root ? root : NULL,
                                 .library_path = library_path || !view->guide ? library_path : ""};
    struct error *error = path ? NULL : library_by_short_name(name, NULL, &paths, arena, &path);
    if (error && files->count == 0)
        return error;
    if (!error)
        add_unmapped(files, arena, root, path);
    error_destroy(error);
    return NULL;
}

struct error *view_find(const struct view *view, const char *name, struct running_files *files)
{
    struct arena *arena = view->arena;
    const char *wanted = locate(view, view_root(view), name);
    struct running_files mapped = view_mapped_files(view);
    *files = (struct running_files){0};
    /* Such a path names one file wherever it is followed from. */
    if (text_starts_with(name, "/proc/") && file_is_regular(name)) {
        add_unmapped(files, arena, arena_strndup(arena, name, path_root_length(name)), name);
        for (size_t i = 0; i < mapped.count; i++)
            files->items[0] =
                files_are_same(mapped.items[i].opened_by, name) ? mapped.items[i] : files->items[0];
        return NULL;
    }
    for (const struct running_file *file = mapped.items; file < mapped.items + mapped.count;
         file++) {
        if ((wanted && is_file_at(arena, file, wanted)) ||
            (!strchr(name, '/') && (strcmp(basename(file->path), name) == 0 ||
                                    library_has_short_name(file->path, file->opened_by, name))))
            files_add(files, arena, *file);
    }
    add_replacements(view, files);
    if (files->count == 0 || view->has_newcomers)
        TRY(add_installed(view, name, wanted, files));
    return files->count ? NULL : explain_absence(view, mapped, name);
}
