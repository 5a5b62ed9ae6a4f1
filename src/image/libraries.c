#include "image/libraries.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "image/loader_cache.h"
#include "image/side_file.h"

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

/* As for the loader, the list ends at DT_NULL, and only DT_NEEDED counts more than once. */
struct dynamic_section library_dynamic_section(const struct elf_file *file, struct arena *arena)
{
    struct dynamic_section dynamic = {0};
    const char *last[DT_NUM] = {0};
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_find_section(file->elf, ".dynamic", &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *text = elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
        if (text && entry.d_tag == DT_NEEDED && strnlen(text, PATH_MAX) < PATH_MAX)
            strings_add(&dynamic.needed, arena, arena_strdup(arena, text));
        else if ((uint64_t)entry.d_tag < ARRAY_LENGTH(last))
            last[entry.d_tag] = text;
    }
    if (last[DT_SONAME])
        dynamic.soname = arena_strdup(arena, last[DT_SONAME]);
    if (last[DT_RPATH])
        add_folders(file, arena, last[DT_RPATH], &dynamic.rpath);
    if (last[DT_RUNPATH])
        add_folders(file, arena, last[DT_RUNPATH], &dynamic.runpath);
    return dynamic;
}

bool library_open(struct elf_file *library, const char *path, const struct arch *arch)
{
    error_destroy(elf_file_open(library, path));
    if (library->elf && library->header.e_machine != arch->elf_machine)
        elf_file_close(library);
    return library->elf != NULL;
}

struct strings library_system_folders(struct arena *arena, const struct arch *arch)
{
    struct strings folders = {0};
    path_list_split(
        arena,
        arena_printf(arena, "/usr/local/lib:/usr/lib/%s:/lib/%s:/usr/lib64:/lib64:/usr/lib:/lib",
                     arch->multiarch, arch->multiarch),
        &folders);
    return folders;
}

void library_add_environment_folders(struct arena *arena, const char *list, struct strings *folders)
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
    library_add_environment_folders(arena, NULL, &environment);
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
    add_in_folders(arena, library_system_folders(arena, loading->arch), name, &candidates);

    for (size_t i = 0; i < candidates.count; i++) {
        CLEANUP(elf_file_close) struct elf_file library;
        if (library_open(&library, candidates.items[i], loading->arch)) {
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
    struct dynamic_section dynamic = library_dynamic_section(program, arena);
    struct loading loading = {.arena = arena,
                              .arch = arch_for_machine(program->header.e_machine),
                              .rpath = dynamic.rpath};
    loader_cache_read(LOADER_CACHE, arena, &loading.cache);
    load_needed(&loading, dynamic);
    for (size_t i = 0; i < loading.paths.count; i++) {
        CLEANUP(elf_file_close) struct elf_file library;
        if (library_open(&library, loading.paths.items[i], loading.arch))
            load_needed(&loading, library_dynamic_section(&library, arena));
    }
    return loading;
}

void libraries_needed_by(const struct elf_file *program, struct arena *arena, struct strings *paths)
{
    *paths = load_all(program, arena).paths;
}

void libraries_needed_by_name(const struct elf_file *program, struct arena *arena,
                              struct strings *names, struct strings *paths)
{
    struct loading loading = load_all(program, arena);
    *names = loading.names;
    *paths = loading.paths;
}
