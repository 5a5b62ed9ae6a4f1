#include "image/library_names.h"

#include "arch/tables.h"
#include "base/path.h"
#include "base/system.h"
#include "base/text.h"
#include "image/libraries.h"
#include "image/loader_cache.h"

#define MUSL_LOADER "ld-musl-"

enum {
    LARGEST_FOLDER_LIST = 64 << 10
};

/* NULL for what xprobe cannot probe, such as lib32's files and linker scripts. */
static const struct arch *arch_of(const char *path)
{
    CLEANUP(elf_file_close) struct elf_file file;
    error_destroy(elf_file_open(&file, path));
    return file.elf ? arch_for_machine(file.header.e_machine) : NULL;
}

/* libssl, libssl.so and libssl.so.3 all fit libssl.so.3. */
static bool fits(const char *path, const char *name)
{
    if (!text_starts_with(basename(path), name))
        return false;
    const char *rest = basename(path) + strlen(name);
    if (!strstr(name, ".so")) {
        if (!text_starts_with(rest, ".so"))
            return false;
        rest += strlen(".so");
    }
    return *rest == '\0' || (*rest == '.' && rest[strspn(rest, ".0123456789")] == '\0');
}

bool library_has_short_name(const char *path, const char *opened_by, const char *name)
{
    if (fits(path, name) ||
        (text_starts_with(basename(path), MUSL_LOADER) && fits("libc.so", name)))
        return true;
    /* libc-2.31.so is libc.so.6. */
    if (strncmp(basename(path), name, strcspn(name, ".")) != 0)
        return false;
    CLEANUP(arena_deinit) struct arena arena = {0};
    CLEANUP(elf_file_close) struct elf_file library;
    error_destroy(elf_file_open(&library, opened_by));
    const char *soname = library.elf ? library_dynamic_section(&library, &arena).soname : NULL;
    return soname && fits(soname, name);
}

struct fitting {
    struct arena *arena;
    const struct arch *arch;
    struct strings sonames;
    struct strings paths;
};

/* Of several files with one soname the loader takes the first, unless they are built for
 * particular processors. */
static void offer(struct fitting *fitting, const char *path)
{
    CLEANUP(elf_file_close) struct elf_file library;
    if (!library_open(&library, path, fitting->arch))
        return;
    path = path_absolute(fitting->arena, path);
    const char *soname = library_dynamic_section(&library, fitting->arena).soname;
    soname = soname && !strstr(path, "/glibc-hwcaps/") ? soname : path;
    if (strings_have(fitting->sonames, soname))
        return;
    strings_add(&fitting->sonames, fitting->arena, soname);
    strings_add(&fitting->paths, fitting->arena, path);
}

static void offer_folders(struct fitting *fitting, struct strings folders, const char *name,
                          const struct search_paths *paths)
{
    struct arena *arena = fitting->arena;
    for (size_t i = 0; i < folders.count; i++) {
        struct strings entries =
            path_list_folder(arena, search_paths_rooted(paths, arena, folders.items[i]));
        for (size_t j = 0; j < entries.count; j++) {
            const char *path = arena_printf(arena, "%s/%s", folders.items[i], entries.items[j]);
            if (fits(path, name))
                offer(fitting, search_paths_rooted(paths, arena, path));
        }
    }
}

/* musl lists its folders in a file, and its loader is its C library too. */
static void offer_from_musl(struct fitting *fitting, const char *name,
                            const struct search_paths *paths)
{
    struct arena *arena = fitting->arena;
    const char *triple = fitting->arch->multiarch;
    const char *loader = arena_printf(arena, MUSL_LOADER "%.*s", (int)strcspn(triple, "-"), triple);
    if (fits("libc.so", name))
        offer(fitting,
              search_paths_rooted(paths, arena, arena_printf(arena, "/lib/%s.so.1", loader)));
    CLEANUP(buffer_deinit) struct buffer list = {0};
    struct strings folders = {0};
    file_read_regular(
        search_paths_rooted(paths, arena, arena_printf(arena, "/etc/%s.path", loader)),
        LARGEST_FOLDER_LIST, &list);
    for (char *rest = arena_strdup(arena, buffer_text(&list)), *folder;
         (folder = strsep(&rest, ":\n"));) {
        if (*folder)
            strings_add(&folders, arena, folder);
    }
    offer_folders(fitting, folders, name, paths);
}

static void offer_installed(struct fitting *fitting, const char *name,
                            const struct search_paths *paths)
{
    struct arena *arena = fitting->arena;
    struct strings environment = {0};
    struct strings cache = {0};
    if (!paths->symfs)
        library_add_environment_folders(arena, paths->library_path, &environment);
    offer_folders(fitting, environment, name, paths);
    loader_cache_read(search_paths_rooted(paths, arena, LOADER_CACHE), arena, &cache);
    for (size_t i = 0; i < cache.count; i++) {
        if (fits(cache.items[i], name))
            offer(fitting, search_paths_rooted(paths, arena, cache.items[i]));
    }
    offer_folders(fitting, library_system_folders(arena, fitting->arch), name, paths);
    if (fitting->paths.count == 0)
        offer_from_musl(fitting, name, paths);
}

/* A folder that stands for another machine may hold the libraries of any architecture. */
static void offer_of_any_arch(struct fitting *fitting, const char *name,
                              const struct search_paths *paths)
{
    for (size_t i = 0; (fitting->arch = arch_at(i)); i++) {
        fitting->sonames = (struct strings){0};
        offer_installed(fitting, name, paths);
    }
}

struct error *library_by_short_name(const char *name, const char *program,
                                    const struct search_paths *paths, struct arena *arena,
                                    const char **path)
{
    struct fitting fitting = {.arena = arena, .arch = program ? arch_of(program) : NULL};
    CLEANUP(elf_file_close) struct elf_file file = {0};
    if (fitting.arch && library_open(&file, program, fitting.arch)) {
        struct strings names;
        struct strings needed;
        libraries_needed_by_name(&file, arena, &names, &needed);
        for (size_t i = 0; i < names.count; i++) {
            if (fits(names.items[i], name))
                offer(&fitting, needed.items[i]);
        }
    }
    if (!fitting.arch)
        fitting.arch =
            arch_of(paths->symfs ? search_paths_rooted(paths, arena, "/bin/sh") : "/proc/self/exe");
    if (fitting.paths.count == 0 && fitting.arch)
        offer_installed(&fitting, name, paths);
    else if (!fitting.arch)
        offer_of_any_arch(&fitting, name, paths);
    *path = fitting.paths.count ? fitting.paths.items[0] : NULL;
    if (fitting.paths.count <= 1)
        return NULL;
    struct error *error =
        error_create(ERROR_FAILED, "'%s' could be any of %zu libraries", name, fitting.paths.count);
    for (size_t i = 0; i < fitting.paths.count; i++)
        error_hint(error, "-x %s", fitting.paths.items[i]);
    return error;
}
