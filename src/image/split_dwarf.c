#include "image/split_dwarf.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "base/path.h"
#include "base/system.h"
#include "image/die.h"
#include "image/dwarf_handle.h"
#include "image/side_file.h"
#include "image/unit_table.h"

struct wanted {
    uint64_t id;
    struct dwarf_handle *handle; /* left open for the file that is taken */
};

static const char *objection(const struct elf_file *file, struct arena *arena, const void *context)
{
    const struct wanted *wanted = context;
    const char *link = side_file_links_onward(file);
    if (link)
        return link;
    struct error *error = dwarf_handle_open(wanted->handle, file);
    const char *text = error ? arena_strdup(arena, error->message) : "its DWARF is damaged";
    error_destroy(error);
    uint8_t type;
    uint64_t id;
    Dwarf_CU *unit = NULL;
    while (dwarf_get_units(wanted->handle->dwarf, unit, &unit, NULL, &type, NULL, NULL) == 0) {
        if (type != DW_UT_split_compile ||
            dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL) != 0)
            continue;
        if (id == wanted->id)
            return NULL;
        text = "it is from another build, or of another unit";
    }
    dwarf_handle_close(wanted->handle);
    return text;
}

/* A tree may have been moved, or its files copied into one folder: for obj/net/io.dwo, this tries
 * net/io.dwo and io.dwo too. */
static void add_candidates(struct side_search *search, const struct dwarf_files *files,
                           const char *built, const char *name)
{
    struct arena *arena = search->arena;
    struct strings *candidates = &search->candidates;
    strings_add(candidates, arena, search_paths_rooted(files->search_paths, arena, built));
    for (const char *tail = name; tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        strings_add(candidates, arena, side_file_beside(arena, files->path, tail));
        if (files->program_path != files->path)
            strings_add(candidates, arena, side_file_beside(arena, files->program_path, tail));
        search_paths_add_loose(files->search_paths, arena, tail, candidates);
    }
    if (!files->search_paths->root)
        strings_add(candidates, arena, built);
}

static struct error *explain_missing(const struct side_search *search,
                                     const struct dwarf_files *files, const char *name)
{
    struct error *error = side_file_missing(search, files->path, name);
    const char *package = arena_printf(search->arena, "%s.dwp", files->program_path);
    if (path_exists(package))
        error_hint(error, "%s was not used: xprobe cannot read .dwp packages", package);
    return error_hint(error, "put it back, give its folder with --debug-dir, or compile without "
                             "-gsplit-dwarf");
}

/* libdw has no call that names a .dwo file: it opens, once, the name that the skeleton gives. So
 * for the length of that one call, the skeleton's string is made to read as `path`. False if that
 * string is not in .debug_str, where compilers put it. */
static bool link_to_path(Dwarf_Die *skeleton, const char *name, const char *path, Dwarf_Die *split)
{
    GElf_Shdr header;
    Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu));
    Elf_Scn *section = elf_find_section(elf, ".debug_str", &header);
    /* Releases differ in which of these they keep. */
    Elf_Data *views[] = {elf_getdata(section, NULL), elf_rawdata(section, NULL)};
    uintptr_t offset = views[0] ? (uintptr_t)name - (uintptr_t)views[0]->d_buf : 0;
    if (!views[0] || !views[1] || offset >= views[0]->d_size)
        return false;
    Elf_Data saved[] = {*views[0], *views[1]};
    size_t size = saved[0].d_size + strlen(path) + 1;
    char *strings = memory_zeroed(size);
    memcpy(strings + offset, path, strlen(path) + 1);
    for (size_t i = 0; i < ARRAY_LENGTH(views); i++) {
        views[i]->d_buf = strings;
        views[i]->d_size = size;
    }
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(views); i++)
        *views[i] = saved[i];
    free(strings);
    return true;
}

struct error *split_dwarf_link(const struct dwarf_files *files, struct arena *arena,
                               Dwarf_Die *skeleton, Dwarf_Die *split, const char **path)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    CLEANUP(elf_file_close) struct elf_file file = {0};
    CLEANUP(dwarf_handle_close) struct dwarf_handle handle = {0};
    struct wanted wanted = {.handle = &handle};
    const char *name = die_string(skeleton, DW_AT_dwo_name);
    name = name ? name : die_string(skeleton, DW_AT_GNU_dwo_name);
    if (!name || dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &wanted.id, NULL, NULL) != 0)
        return error_damaged_dwarf(files->path, "a split unit names no .dwo file");

    struct side_search search = {.arena = &scratch, .objection = objection, .wanted = &wanted};
    const char *folder = die_string(skeleton, DW_AT_comp_dir);
    const char *built =
        name[0] == '/' || !folder ? name : arena_printf(&scratch, "%s/%s", folder, name);
    add_candidates(&search, files, built, name);
    if (!side_file_find(&search, &file))
        return explain_missing(&search, files, name);
    *path = arena_strdup(arena, file.path);

    const char *for_libdw = arena_printf(&scratch, "/proc/self/fd/%d", file.fd);
    CLEANUP(memory_file_close) struct memory_file copy = {.fd = -1};
    if (handle.copy.data) {
        TRY(memory_file_create(&copy, (struct bytes){handle.copy.data, handle.copy.size},
                               file.path));
        for_libdw = copy.path;
    }
    *split = (Dwarf_Die){0};
    /* Left to itself, libdw opens whatever is at `built`, even a FIFO. */
    if (!link_to_path(skeleton, name, for_libdw, split) && files_are_same(built, file.path))
        dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL);
    if (split->addr)
        return NULL;
    return error_hint(error_create(ERROR_FAILED, "libdw cannot join %s to its unit in %s",
                                   file.path, files->path),
                      "put it back at %s, uncompressed", built);
}

struct error *split_dwarf_check_size(Dwarf_Die *entry, const struct symbols *symbols,
                                     const char *path)
{
    Dwarf_Addr start;
    Dwarf_Addr end;
    if (dwarf_tag(entry) != DW_TAG_subprogram || dwarf_lowpc(entry, &start) != 0 ||
        dwarf_highpc(entry, &end) != 0 || !die_is_from_gcc(entry))
        return NULL;
    const struct symbol *symbol = symbols_containing(symbols, start, NULL);
    if (!symbol || symbol->address != start || !symbol->size || symbol->size == end - start)
        return NULL;
    return error_hint(error_create(ERROR_FAILED,
                                   "%s is from another build: it gives %s %" PRIu64
                                   " bytes of code, and the symbol table %" PRIu64,
                                   path, symbol->name, end - start, symbol->size),
                      "link the program again, or put back the .dwo files that it was built with");
}
