#include "image/libraries.h"

#include <stdlib.h>
#include <string.h>

#include "arch/tables.h"
#include "base/path.h"
#include "base/system.h"
#include "base/text.h"
#include "image/loader_cache.h"
#include "image/side_file.h"

#define MUSL_LOADER "ld-musl-"

enum {
    LARGEST_FOLDER_LIST = 64 << 10
};

struct dynamic_section {
    const char *soname;
    struct strings needed;
    struct strings rpath;
    struct strings runpath;
};

static void add_folders(const struct elf_file *file, struct arena *arena, const char *list,
                        struct strings *folders)
{
    static const char *const origins[] = {"$ORIGIN", "${ORIGIN}"};
    size_t first = folders->count;
    path_list_split(arena, list, folders);
    for (size_t i = first; i < folders->count; i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(origins); j++) {
            if (text_starts_with(folders->items[i], origins[j]))
                folders->items[i] =
                    side_file_beside(arena, file->path, folders->items[i] + strlen(origins[j]));
        }
    }
}

static struct dynamic_section read_dynamic_section(const struct elf_file *file, struct arena *arena)
{
    struct dynamic_section dynamic = {0};
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_find_section(file->elf, ".dynamic", &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *text = elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
        if (text && entry.d_tag == DT_NEEDED)
            strings_add(&dynamic.needed, arena, arena_strdup(arena, text));
        else if (text && entry.d_tag == DT_SONAME)
            dynamic.soname = arena_strdup(arena, text);
        else if (text && (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH))
            add_folders(file, arena, text,
                        entry.d_tag == DT_RPATH ? &dynamic.rpath : &dynamic.runpath);
    }
    return dynamic;
}

/* NULL for what xprobe cannot probe, such as lib32's files and linker scripts. */
static const struct arch *arch_of(const char *path)
{
    CLEANUP(elf_file_close) struct elf_file file;
    error_destroy(elf_file_open(&file, path));
    return file.elf ? arch_for_machine(file.header.e_machine) : NULL;
}

/* The loader's cache also lists the libraries of other architectures, which nothing here loads. */
static bool open_library(struct elf_file *library, const char *path, const struct arch *arch)
{
    error_destroy(elf_file_open(library, path));
    if (library->elf && library->header.e_machine != arch->elf_machine)
        elf_file_close(library);
    return library->elf != NULL;
}

static struct strings system_folders(struct arena *arena, const struct arch *arch)
{
    struct strings folders = {0};
    path_list_split(
        arena,
        arena_printf(arena, "/usr/local/lib:/usr/lib/%s:/lib/%s:/usr/lib64:/lib64:/usr/lib:/lib",
                     arch->multiarch, arch->multiarch),
        &folders);
    return folders;
}

static void add_environment_folders(struct arena *arena, const char *list, struct strings *folders)
{
    list = list ? list : getenv("LD_LIBRARY_PATH");
    if (list && *list)
        path_list_split(arena, list, folders);
}

static void add_in_folders(struct arena *arena, struct strings folders, const char *name,
                           struct strings *candidates)
{
    for (size_t i = 0; i < folders.count; i++)
        strings_add(candidates, arena, arena_printf(arena, "%s/%s", folders.items[i], name));
}

struct loading {
    struct arena *arena;
    const struct arch *arch;
    struct strings cache;
    struct strings rpath; /* the program's serves its libraries too */
    struct strings names;
    struct strings paths;
};

static void load_one(struct loading *loading, const struct dynamic_section *from, const char *name)
{
    struct arena *arena = loading->arena;
    struct strings candidates = {0};
    struct strings environment = {0};
    add_environment_folders(arena, NULL, &environment);
    if (strchr(name, '/'))
        strings_add(&candidates, arena, name);
    if (from->runpath.count == 0) {
        add_in_folders(arena, from->rpath, name, &candidates);
        add_in_folders(arena, loading->rpath, name, &candidates);
    }
    add_in_folders(arena, environment, name, &candidates);
    add_in_folders(arena, from->runpath, name, &candidates);
    for (size_t i = 0; i < loading->cache.count; i++) {
        if (strcmp(basename(loading->cache.items[i]), name) == 0)
            strings_add(&candidates, arena, loading->cache.items[i]);
    }
    add_in_folders(arena, system_folders(arena, loading->arch), name, &candidates);

    for (size_t i = 0; i < candidates.count; i++) {
        CLEANUP(elf_file_close) struct elf_file library;
        if (open_library(&library, candidates.items[i], loading->arch)) {
            strings_add(&loading->names, arena, name);
            strings_add(&loading->paths, arena, path_absolute(arena, library.path));
            return;
        }
    }
}

static void load_needed(struct loading *loading, struct dynamic_section from)
{
    for (size_t i = 0; i < from.needed.count; i++) {
        if (!strings_have(loading->names, from.needed.items[i]))
            load_one(loading, &from, from.needed.items[i]);
    }
}

static struct loading load_all(const struct elf_file *program, struct arena *arena)
{
    struct dynamic_section dynamic = read_dynamic_section(program, arena);
    struct loading loading = {.arena = arena,
                              .arch = arch_for_machine(program->header.e_machine),
                              .rpath = dynamic.rpath};
    loader_cache_read(LOADER_CACHE, arena, &loading.cache);
    load_needed(&loading, dynamic);
    for (size_t i = 0; i < loading.paths.count; i++) {
        CLEANUP(elf_file_close) struct elf_file library;
        if (open_library(&library, loading.paths.items[i], loading.arch))
            load_needed(&loading, read_dynamic_section(&library, arena));
    }
    return loading;
}

void libraries_needed_by(const struct elf_file *program, struct arena *arena, struct strings *paths)
{
    *paths = load_all(program, arena).paths;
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
    const char *soname = library.elf ? read_dynamic_section(&library, &arena).soname : NULL;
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
    if (!open_library(&library, path, fitting->arch))
        return;
    path = path_absolute(fitting->arena, path);
    const char *soname = read_dynamic_section(&library, fitting->arena).soname;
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
        add_environment_folders(arena, paths->library_path, &environment);
    offer_folders(fitting, environment, name, paths);
    loader_cache_read(search_paths_rooted(paths, arena, LOADER_CACHE), arena, &cache);
    for (size_t i = 0; i < cache.count; i++) {
        if (fits(cache.items[i], name))
            offer(fitting, search_paths_rooted(paths, arena, cache.items[i]));
    }
    offer_folders(fitting, system_folders(arena, fitting->arch), name, paths);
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
    if (fitting.arch && open_library(&file, program, fitting.arch)) {
        struct loading loading = load_all(&file, arena);
        for (size_t i = 0; i < loading.names.count; i++) {
            if (fits(loading.names.items[i], name))
                offer(&fitting, loading.paths.items[i]);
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
