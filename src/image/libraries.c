#include "image/libraries.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"

#define SYSTEM_FOLDERS                                                                             \
    "/usr/local/lib:/usr/lib/x86_64-linux-gnu:/lib/x86_64-linux-gnu:/usr/lib64:/lib64:/usr/lib:/lib"

static void read_dynamic_section(Elf *elf, struct arena *arena, struct strings *needed,
                                 struct strings *folders)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Dyn entry;
        for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
            const char *text = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
            if (text && entry.d_tag == DT_NEEDED)
                strings_add(needed, arena, text);
            else if (text && (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH))
                path_list_split(arena, text, folders);
        }
    }
}

static const char *expand_origin(struct arena *arena, const char *folder, const char *origin)
{
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
        size_t length = strlen(spellings[i]);
        if (strncmp(folder, spellings[i], length) == 0)
            return arena_printf(arena, "%s%s", origin, folder + length);
    }
    return folder;
}

static bool is_library_for(const struct elf_file *program, const char *path)
{
    CLEANUP(elf_file_close) struct elf_file library;
    error_destroy(elf_file_open(&library, path));
    return library.elf && library.header.e_machine == program->header.e_machine;
}

void libraries_needed_by(const struct elf_file *program, struct arena *arena, struct strings *paths)
{
    struct strings needed = {0};
    struct strings folders = {0};
    const char *from_environment = getenv("LD_LIBRARY_PATH");
    if (from_environment && *from_environment)
        path_list_split(arena, from_environment, &folders);
    read_dynamic_section(program->elf, arena, &needed, &folders);
    path_list_split(arena, SYSTEM_FOLDERS, &folders);

    const char *origin = dirname(path_absolute(arena, program->path));
    for (size_t i = 0; i < needed.count; i++) {
        const char *name = needed.items[i];
        for (size_t j = 0; j < folders.count; j++) {
            const char *folder = expand_origin(arena, folders.items[j], origin);
            const char *path =
                strchr(name, '/') ? name : arena_printf(arena, "%s/%s", folder, name);
            if (is_library_for(program, path)) {
                strings_add(paths, arena, path_absolute(arena, path));
                break;
            }
        }
    }
}
