#include "image/debug_file.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <zlib.h>

#include "image/side_file.h"
#include "image/symbol_table.h"

struct wanted {
    const struct elf_file *program;
    bool has_link;
    GElf_Word checksum;
    bool needs_dwarf;
};

bool elf_files_are_one_build(const struct elf_file *a, const struct elf_file *b)
{
    if (a->build_id.size || b->build_id.size)
        return elf_file_has_build_id(a, b->build_id);
    GElf_Shdr header;
    if (!elf_find_section(a->elf, ".text", &header))
        return false;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct bytes left = elf_file_read_code(a, &arena, header.sh_addr, header.sh_size);
    struct bytes right = elf_file_read_code(b, &arena, header.sh_addr, header.sh_size);
    return left.size && right.size && elf_file_has_code(b) &&
           memcmp(left.data, right.data, left.size) == 0;
}

static const char *objection_to_build(const struct elf_file *debug, struct arena *arena,
                                      const struct wanted *wanted)
{
    const struct elf_file *program = wanted->program;
    if (elf_files_are_one_build(program, debug))
        return NULL;
    if (program->build_id.size && debug->build_id.size)
        return side_file_other_build(arena, debug->build_id, program->build_id);
    if (!wanted->has_link)
        return "neither a build id nor a debuglink ties it to this build";
    size_t size;
    const char *bytes = elf_rawfile(debug->elf, &size);
    if (bytes && crc32_z(0, (const Bytef *)bytes, size) == wanted->checksum)
        return NULL;
    return "it is from another build, or damaged (its checksum is not the debuglink's)";
}

static const char *objection(const struct elf_file *debug, struct arena *arena, const void *context)
{
    const struct wanted *wanted = context;
    struct symbol_table symbols;
    const char *text = objection_to_build(debug, arena, wanted);
    if (text || elf_file_has_dwarf(debug) ||
        (!wanted->needs_dwarf && symbol_table_open(&symbols, debug->elf, SHT_SYMTAB)))
        return text;
    return "it has no DWARF";
}

static void add_linked(struct side_search *search, const struct search_paths *paths,
                       const char *program, const char *link)
{
    struct arena *arena = search->arena;
    struct strings *candidates = &search->candidates;
    const char *path = search_paths_unrooted(paths, arena, program);
    int folder = (int)(basename(path) - path);
    const char *names[] = {link, arena_printf(arena, ".debug/%s", link)};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        strings_add(candidates, arena, side_file_beside(arena, program, names[i]));
        strings_add(candidates, arena,
                    search_paths_rooted(paths, arena,
                                        arena_printf(arena, "%.*s%s", folder, path, names[i])));
    }
    search_paths_add_debug(paths, arena, arena_printf(arena, "%.*s%s", folder, path, link),
                           candidates);
    search_paths_add_loose(paths, arena, link, candidates);
}

static void add_by_own_name(struct side_search *search, const struct search_paths *paths,
                            const char *program)
{
    struct arena *arena = search->arena;
    struct strings *candidates = &search->candidates;
    const char *path = search_paths_unrooted(paths, arena, program);
    const char *names[] = {arena_printf(arena, "%s.debug", path), path};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        search_paths_add_debug(paths, arena, names[i], candidates);
        search_paths_add_loose(paths, arena, basename(names[i]), candidates);
    }
    strings_add(candidates, arena, search_paths_rooted(paths, arena, path));
    if (program[0] == '/')
        strings_add(candidates, arena, search_paths_rooted(paths, arena, program));
}

void debug_file_find(const struct elf_file *program, const struct search_paths *paths,
                     struct strings first_places, struct arena *arena, struct elf_file *debug,
                     struct strings *problems)
{
    struct wanted wanted = {.program = program, .needs_dwarf = true};
    struct side_search search = {
        .arena = arena, .objection = objection, .wanted = &wanted, .ignored = program->path};
    for (size_t i = 0; i < first_places.count; i++)
        strings_add(&search.candidates, arena, first_places.items[i]);
    search_paths_add_build_id(paths, arena, program->build_id, &search.candidates);
    const char *link = dwelf_elf_gnu_debuglink(program->elf, &wanted.checksum);
    wanted.has_link = link != NULL;
    if (link)
        add_linked(&search, paths, program->path, link);
    add_by_own_name(&search, paths, program->path);
    if (side_file_find(&search, debug))
        return;

    wanted.needs_dwarf = false;
    search.problems = *problems;
    side_file_find(&search, debug);
    *problems = search.problems;
}
