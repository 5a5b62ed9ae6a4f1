#include "image/shared_dwarf.h"

#include "base/text.h"
#include "image/side_file.h"
#include "image/unit_table.h"

struct link {
    const char *name;
    struct bytes id;
};

static const char *read_text(struct reader *reader)
{
    size_t start = reader->position;
    while (reader_byte(reader))
        continue;
    return reader->overrun ? NULL : (const char *)reader->bytes.data + start;
}

/* DWARF 5's form, from `dwz -5`. Both files have the section, with the same checksum. */
static struct link read_standard_link(Elf *elf)
{
    struct reader reader = {.bytes = elf_section_bytes(elf, ".debug_sup")};
    reader_bytes(&reader, 3); /* the version, and which of the two files this is */
    struct link link = {.name = read_text(&reader)};
    link.id = reader_bytes(&reader, reader_uleb128(&reader));
    return link;
}

static struct link read_gnu_link(Elf *elf)
{
    struct reader reader = {.bytes = elf_section_bytes(elf, ".gnu_debugaltlink")};
    struct link link = {.name = read_text(&reader)};
    link.id = reader_bytes(&reader, reader.bytes.size - reader.position);
    return link;
}

static const char *objection(const struct elf_file *file, struct arena *arena, const void *wanted)
{
    const struct link *link = wanted;
    struct bytes id = file->build_id.size ? file->build_id : read_standard_link(file->elf).id;
    if (id.size == link->id.size && memcmp(id.data, link->id.data, id.size) == 0)
        return NULL;
    return side_file_other_build(arena, id, link->id);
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
    bool is_gnu = elf_find_section(owner->elf, ".gnu_debugaltlink", &header) != NULL;
    if (!is_gnu && !elf_find_section(owner->elf, ".debug_sup", &header))
        return NULL;
    struct link link = is_gnu ? read_gnu_link(owner->elf) : read_standard_link(owner->elf);
    if (!link.name || !link.id.size)
        return error_damaged_dwarf(owner->path, "its link to dwz's shared file makes no sense");

    struct side_search search = {
        .arena = arena, .objection = objection, .wanted = &link, .ignored = owner->path};
    add_candidates(&search, paths, owner->path, &link);
    if (side_file_find(&search, shared))
        return NULL;
    return error_hint(side_file_missing(&search, owner->path, link.name),
                      "install the debug package again, or give its folder with --debug-dir");
}
