#include "image/side_file.h"

#include <errno.h>
#include <libgen.h>

#include "base/path.h"
#include "base/system.h"

static bool was_tried(const struct side_search *search, size_t index)
{
    const char *path = search->candidates.items[index];
    for (size_t i = 0; i < index; i++) {
        if (files_are_same(path, search->candidates.items[i]))
            return true;
    }
    return search->ignored && files_are_same(path, search->ignored);
}

bool side_file_find(struct side_search *search, struct elf_file *file)
{
    for (size_t i = 0; i < search->candidates.count; i++) {
        const char *path = search->candidates.items[i];
        if ((!path_stat(path, &(struct stat){0}) && errno == ENOENT) || was_tried(search, i))
            continue;
        struct error *error = elf_file_open_any(file, path);
        if (error) {
            if (error->kind != ERROR_NOT_FOUND)
                strings_add(&search->problems, search->arena,
                            arena_strdup(search->arena, error->message));
            error_destroy(error);
            continue;
        }
        const char *objection = search->objection(file, search->arena, search->wanted);
        if (!objection)
            return true;
        strings_add(&search->problems, search->arena,
                    arena_printf(search->arena, "%s was not used: %s", path, objection));
        elf_file_close(file);
    }
    return false;
}

struct error *side_file_missing(const struct side_search *search, const char *owner,
                                const char *name)
{
    struct error *error =
        error_create(ERROR_FAILED, "the DWARF in %s needs %s, %s", owner, name,
                     search->problems.count ? "and no usable copy was found" : "which is missing");
    for (size_t i = 0; i < search->problems.count; i++)
        error_hint(error, "%s", search->problems.items[i]);
    return error;
}

const char *side_file_other_build(struct arena *arena, struct bytes found, struct bytes wanted)
{
    return arena_printf(arena, "it is from another build (its build id is %s, not %s)",
                        build_id_text(arena, found), build_id_text(arena, wanted));
}

const char *side_file_links_onward(const struct elf_file *file)
{
    return elf_find_section(file->elf, ".gnu_debugaltlink", &(GElf_Shdr){0})
               ? "it links to yet another file (.gnu_debugaltlink)"
               : NULL;
}

const char *side_file_beside(struct arena *arena, const char *path, const char *name)
{
    return arena_printf(arena, "%s/%s", dirname(path_absolute(arena, path)), name);
}
