#include "image/module_files.h"

#include <glob.h>

#include "base/system.h"
#include "base/text.h"

enum {
    LARGEST_LIST = 64 << 20
};

static const char *const module_folders[] = {"/lib/modules", "/usr/lib/modules"};

/* Up to the ".ko", which a compressor's suffix may follow. */
static int stem_length(const char *path)
{
    const char *suffix = strstr(basename(path), ".ko");
    return (int)(suffix ? (size_t)(suffix - path) : strlen(path));
}

const char *module_name_from(struct arena *arena, const char *text)
{
    const char *file = basename(text);
    char *name = arena_strndup(arena, file, (size_t)stem_length(file));
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

/* Each line of these lists starts with a module's path. */
static struct strings read_list(const struct module_catalog *catalog, const char *list)
{
    struct arena *arena = catalog->arena;
    struct strings files = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    file_read_regular(search_paths_rooted(catalog->paths, arena,
                                          arena_printf(arena, "%s/%s", catalog->folder, list)),
                      LARGEST_LIST, &text);
    for (const char *line = buffer_text(&text); *line; line += *line == '\n') {
        strings_add(&files, arena, arena_strndup(arena, line, strcspn(line, ":\n")));
        line = strchrnul(line, '\n');
    }
    return files;
}

void module_catalog_read(struct module_catalog *catalog, const struct search_paths *paths,
                         const char *release, struct arena *arena)
{
    *catalog = (struct module_catalog){.arena = arena, .paths = paths, .release = release};
    struct strings files = {0};
    for (size_t i = 0; files.count == 0 && i < ARRAY_LENGTH(module_folders); i++) {
        catalog->folder = arena_printf(arena, "%s/%s", module_folders[i], release);
        files = read_list(catalog, "modules.dep");
    }
    for (size_t i = 0; i < files.count; i++) {
        const char *name = module_name_from(arena, files.items[i]);
        strings_add(&catalog->names, arena, name);
        *table_at(&catalog->files, arena, name, strlen(name)) = &files.items[i];
    }
}

static const char *listed_file(const struct module_catalog *catalog, const char *name)
{
    const char **file = table_get(&catalog->files, name, strlen(name));
    return file ? *file : NULL;
}

const char *module_catalog_file(const struct module_catalog *catalog, const char *name)
{
    const char *file = listed_file(catalog, name);
    if (file && file[0] != '/')
        file = arena_printf(catalog->arena, "%s/%s", catalog->folder, file);
    return file ? search_paths_rooted(catalog->paths, catalog->arena, file) : NULL;
}

bool module_is_built_in(const struct module_catalog *catalog, const char *name)
{
    struct strings files = read_list(catalog, "modules.builtin");
    for (size_t i = 0; i < files.count; i++) {
        if (strcmp(module_name_from(catalog->arena, files.items[i]), name) == 0)
            return true;
    }
    return false;
}

void module_add_debug_places(const struct module_catalog *catalog, const char *name,
                             struct bytes build_id, struct strings *candidates)
{
    static const char *const suffixes[] = {".ko", ".ko.debug"};
    struct arena *arena = catalog->arena;
    const char *listed = listed_file(catalog, name);
    for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++) {
        const char *stem = listed ? listed : name;
        const char *file = arena_printf(arena, "%.*s%s", stem_length(stem), stem, suffixes[i]);
        search_paths_add_loose(catalog->paths, arena, basename(file), candidates);
        /* --debug-dir may be the tree that the kernel was built in. */
        if (text_starts_with(file, "kernel/"))
            search_paths_add_loose(catalog->paths, arena, file + strlen("kernel/"), candidates);
        for (size_t j = 0; listed && j < ARRAY_LENGTH(module_folders); j++)
            search_paths_add_debug(
                catalog->paths, arena,
                arena_printf(arena, "%s/%s/%s", module_folders[j], catalog->release, file),
                candidates);
    }
    search_paths_add_build_id(catalog->paths, arena, build_id, candidates);
}

const char *module_only_release(const struct search_paths *paths, struct arena *arena)
{
    const char *release = NULL;
    for (size_t i = 0; !release && i < ARRAY_LENGTH(module_folders); i++) {
        glob_t found = {0};
        const char *folder = search_paths_rooted(paths, arena, module_folders[i]);
        if (glob(arena_printf(arena, "%s/*", folder), 0, NULL, &found) == 0 && found.gl_pathc == 1)
            release = arena_strdup(arena, basename(found.gl_pathv[0]));
        globfree(&found);
    }
    return release;
}

static bool has_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(file->elf, section), &header);) {
        if (strcmp(elf_section_name(file->elf, &header), name) == 0)
            return true;
    }
    return false;
}

struct error *module_file_open(struct elf_file *file, const char *path)
{
    TRY(elf_file_open_any(file, path));
    if (file->header.e_type == ET_REL && has_section(file, ".modinfo"))
        return NULL;
    elf_file_close(file);
    return error_hint(error_create(ERROR_FAILED, "%s is not a kernel module", path),
                      "-m takes a module's name or its .ko file; -k takes a vmlinux, and -x a "
                      "program or library");
}

/* The first word after `key` in .modinfo, whose strings are KEY=VALUE. */
static const char *modinfo(const struct elf_file *file, struct arena *arena, const char *key)
{
    struct bytes info = elf_section_bytes(file->elf, ".modinfo");
    for (size_t at = 0; at < info.size;) {
        const char *start = (const char *)info.data + at;
        char *entry = arena_strndup(arena, start, strnlen(start, info.size - at));
        at += strlen(entry) + 1;
        if (text_starts_with(entry, key)) {
            *strchrnul(entry, ' ') = '\0';
            return entry + strlen(key);
        }
    }
    return NULL;
}

/* The name goes into paths and tracefs commands. */
const char *module_file_name(const struct elf_file *file, struct arena *arena)
{
    const char *stated = modinfo(file, arena, "name=");
    char *name = arena_strdup(arena, module_name_from(arena, stated ? stated : file->path));
    for (char *odd = name; *(odd += strspn(odd, TEXT_LETTERS TEXT_DIGITS));)
        *odd = '_';
    return name;
}

const char *module_file_release(const struct elf_file *file, struct arena *arena)
{
    return modinfo(file, arena, "vermagic=");
}
