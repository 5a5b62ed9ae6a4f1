#include "image/debug_file.h"

#include <elfutils/libdwelf.h>
#include <libgen.h>
#include <zlib.h>

#include "base/path.h"

#define DEBUG_ROOT "/usr/lib/debug"

const char *debug_file_path_for(struct arena *arena, struct bytes build_id)
{
    if (build_id.size < 2)
        return NULL;
    const char *id = build_id_text(arena, build_id);
    return arena_printf(arena, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2);
}

static bool is_from_same_build(const struct elf_file *program, const struct elf_file *debug,
                               uint32_t checksum)
{
    if (program->build_id.size)
        return elf_file_has_build_id(debug, program->build_id);
    size_t size;
    const char *bytes = elf_rawfile(debug->elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

void debug_file_find(const struct elf_file *program, struct arena *arena, struct elf_file *debug,
                     const char **rejected)
{
    struct strings paths = {0};
    const char *by_id = debug_file_path_for(arena, program->build_id);
    if (by_id)
        strings_add(&paths, arena, by_id);

    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(program->elf, &checksum);
    if (link) {
        const char *folder = dirname(path_absolute(arena, program->path));
        strings_add(&paths, arena, arena_printf(arena, "%s/%s", folder, link));
        strings_add(&paths, arena, arena_printf(arena, "%s/.debug/%s", folder, link));
        strings_add(&paths, arena, arena_printf(arena, DEBUG_ROOT "%s/%s", folder, link));
    }

    for (size_t i = 0; i < paths.count; i++) {
        error_destroy(elf_file_open(debug, paths.items[i]));
        if (debug->elf && elf_file_has_dwarf(debug)) {
            if (is_from_same_build(program, debug, checksum))
                return;
            *rejected = paths.items[i];
        }
        elf_file_close(debug);
    }
}
