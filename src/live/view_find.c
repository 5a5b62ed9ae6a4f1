/* From what -x names to the copies of it that a view has, or would load. */
#include "live/view.h"

#include <unistd.h>

#include "base/path.h"
#include "base/suggest.h"
#include "base/system.h"
#include "base/text.h"
#include "image/libraries.h"
#include "image/library_names.h"

#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* Absolute, and without the root. */
static const char *from_own_folder(const struct view *view, const char *root, const char *name)
{
    struct arena *arena = view->arena;
    if (name[0] == '/')
        return name;
    const char *folder = path_read_link(arena, arena_printf(arena, "/proc/%d/cwd", view->guide));
    return arena_printf(arena, "%s/%s",
                        folder ? view_path_in_root(arena, root, folder) + strlen(root) : "", name);
}

/* The same for what the user typed. xprobe's folder counts if the root is the same folder as its
 * own, as for a service that has only a /tmp to itself. */
static const char *from_current_folder(const struct view *view, const char *root, const char *name)
{
    if (name[0] != '/' && (!*root || files_are_same(root, "/")))
        return arena_printf(view->arena, "%s/%s", path_absolute(view->arena, "."), name);
    return from_own_folder(view, root, name);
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

/* The folders that the guide's own loader tries before the system's. NULL without a guide. */
static const char *library_path_of(const struct view *view, const char *root)
{
    struct arena *arena = view->arena;
    if (!view->guide)
        return NULL;
    const char *link = arena_printf(arena, "/proc/%d/exe", view->guide);
    const char *seen = path_read_link(arena, link);
    struct dynamic_section dynamic = {0};
    CLEANUP(elf_file_close) struct elf_file program;
    error_destroy(elf_file_open(&program, link));
    if (program.elf && seen) {
        program.path = view_path_in_root(arena, root, seen);
        dynamic = library_dynamic_section(&program, arena);
    }
    const char *variable = process_variable(arena, view->guide, "LD_LIBRARY_PATH");
    struct strings lists[] = {
        dynamic.runpath.count ? (struct strings){0} : dynamic.rpath, {0}, dynamic.runpath};
    library_add_environment_folders(arena, variable ? variable : "", &lists[1]);
    const char *joined = "";
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        for (size_t j = 0; j < lists[i].count; j++) {
            const char *folder = lists[i].items[j] + path_root_length(lists[i].items[j]);
            joined = arena_printf(arena, "%s%s%s", joined, *joined ? ":" : "",
                                  from_own_folder(view, root, folder));
        }
    }
    return joined;
}

static struct error *add_installed(const struct view *view, const char *name, const char *wanted,
                                   struct running_files *files)
{
    struct arena *arena = view->arena;
    const char *root = view_root(view);
    const char *path = wanted ? arena_printf(arena, "%s%s", root, wanted) : NULL;
    struct search_paths paths = {.root = *root ? root : NULL,
                                 .library_path = library_path_of(view, root)};
    struct error *error = path ? NULL : library_by_short_name(name, NULL, &paths, arena, &path);
    if (error && files->count == 0)
        return error;
    if (!error)
        running_files_add_unmapped(files, arena, root, path);
    error_destroy(error);
    return NULL;
}

static struct error *find_for_all(const struct view *view, const char *name,
                                  struct running_files *files)
{
    struct arena *arena = view->arena;
    const char *wanted = locate(view, view_root(view), name);
    struct running_files mapped = view_mapped_files(view);
    *files = (struct running_files){0};
    /* Such a path names one file wherever it is followed from. */
    if (text_starts_with(name, "/proc/") && file_is_regular(name)) {
        running_files_add_unmapped(files, arena, arena_strndup(arena, name, path_root_length(name)),
                                   name);
        for (size_t i = 0; i < mapped.count; i++)
            files->items[0] =
                files_are_same(mapped.items[i].opened_by, name) ? mapped.items[i] : files->items[0];
        return NULL;
    }
    for (const struct running_file *file = mapped.items; file < mapped.items + mapped.count;
         file++) {
        if ((wanted && is_file_at(arena, file, wanted)) ||
            (!*file->root && files_are_same(file->opened_by, name)) ||
            (!strchr(name, '/') && (strcmp(basename(file->path), name) == 0 ||
                                    library_has_short_name(file->path, file->opened_by, name))))
            running_files_add(files, arena, *file);
    }
    view_add_replacements(view, files);
    if (files->count == 0 || view->has_newcomers)
        TRY(add_installed(view, name, wanted, files));
    return files->count ? NULL : explain_absence(view, mapped, name);
}

/* Each listed process may have yet to load a copy of its own. Those that are mapped come first. */
struct error *view_find(const struct view *view, const char *name, struct running_files *files)
{
    if (view->processes.items != view->leaders.items || view->leaders.count < 2)
        return find_for_all(view, name, files);
    struct running_files unmapped = {0};
    *files = (struct running_files){0};
    for (size_t i = 0; i < view->leaders.count; i++) {
        struct view one = *view;
        struct running_files found;
        one.processes = one.leaders = (struct pids){&view->leaders.items[i], 1};
        one.guide = process_live_thread(view->leaders.items[i]);
        error_destroy(find_for_all(&one, name, &found));
        for (size_t j = 0; one.guide && j < found.count; j++)
            running_files_add(found.items[j].thread ? files : &unmapped, view->arena,
                              found.items[j]);
    }
    for (size_t i = 0; i < unmapped.count; i++)
        running_files_add(files, view->arena, unmapped.items[i]);
    return files->count ? NULL : find_for_all(view, name, files);
}
