#include "image/shared_dwarf.h"

#include "base/text.h"
#include "image/debuginfod.h"
#include "image/side_file.h"
#include "image/unit_table.h"

struct link {
    const char *name;
    struct bytes id;
};

/* `name` is NULL if the section is damaged. */
static struct link read_link(struct bytes section)
{
    size_t length = section.size ? strnlen((const char *)section.data, section.size) : 0;
    if (length + 1 >= section.size)
        return (struct link){0};
    return (struct link){(const char *)section.data,
                         {section.data + length + 1, section.size - length - 1}};
}

static const char *objection(const struct elf_file *file, struct arena *arena, const void *wanted)
{
    const struct link *link = wanted;
    return elf_file_has_build_id(file, link->id)
               ? side_file_links_onward(file)
               : side_file_other_build(arena, file->build_id, link->id);
}

static void add_candidates(struct side_search *search, const struct search_paths *paths,
                           const char *owner, const struct link *link)
{
    struct arena *arena = search->arena;
    struct strings *candidates = &search->candidates;
    const char *name = link->name;
    if (text_starts_with(name, SYSTEM_DEBUG_FOLDER "/"))
        search_paths_add_debug(paths, arena, name + strlen(SYSTEM_DEBUG_FOLDER), candidates);
    else if (name[0] == '/')
        strings_add(candidates, arena, search_paths_rooted(paths, arena, name));
    else
        strings_add(candidates, arena, side_file_beside(arena, owner, name));
    search_paths_add_build_id(paths, arena, link->id, candidates);
    strings_add(candidates, arena, side_file_beside(arena, owner, basename(name)));
    const char *in_dwz = strstr(name, ".dwz/");
    if (in_dwz)
        search_paths_add_debug(paths, arena, in_dwz, candidates);
    search_paths_add_loose(paths, arena, basename(name), candidates);
}

struct error *shared_dwarf_find(const struct elf_file *owner, const struct search_paths *paths,
                                struct arena *arena, struct elf_file *shared)
{
    GElf_Shdr header;
    /* libdw 0.188 looks DW_FORM_ref_sup4 up in the wrong file, which gives wrong types. */
    if (elf_find_section(owner->elf, ".debug_sup", &header))
        return error_hint(error_create(ERROR_FAILED,
                                       "the DWARF in %s uses a supplementary file (.debug_sup), "
                                       "which xprobe cannot read",
                                       owner->path),
                          "run dwz without --dwarf-5");
    if (!elf_find_section(owner->elf, ".gnu_debugaltlink", &header))
        return NULL;
    struct link link = read_link(elf_section_bytes(owner->elf, ".gnu_debugaltlink"));
    if (!link.name)
        return error_damaged_dwarf(owner->path, "its link to dwz's shared file makes no sense");

    struct side_search search = {
        .arena = arena, .objection = objection, .wanted = &link, .ignored = owner->path};
    add_candidates(&search, paths, owner->path, &link);
    if (side_file_find(&search, shared))
        return NULL;
    const char *download = debuginfod_debug_file(paths->debuginfod, link.id, link.name);
    search.candidates = (struct strings){&download, download != NULL};
    if (side_file_find(&search, shared))
        return NULL;
    struct error *error = side_file_missing(&search, owner->path, link.name);
    error_hint(error, "install the debug package again, or give its folder with --debug-dir");
    return error_hint(error, "%s", debuginfod_advice(paths->debuginfod));
}
