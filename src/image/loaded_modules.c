#include "image/loaded_modules.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/system.h"
#include "image/running_kernel.h"

#define MODULE_FOLDER "/sys/module/%s/"

struct strings loaded_modules(struct arena *arena)
{
    struct strings names = {0};
    CLEANUP(buffer_deinit) struct buffer list = {0};
    file_read("/proc/modules", &list);
    for (const char *line = buffer_text(&list); *line; line += strspn(line, "\n")) {
        strings_add(&names, arena, arena_strndup(arena, line, strcspn(line, " \n")));
        line += strcspn(line, "\n");
    }
    return names;
}

/* A module that is built in has a folder too, but not this file. sysfs does not reuse the numbers
 * of its inodes. */
uint64_t loaded_module_instance(const char *module)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct stat status;
    return stat(arena_printf(&arena, MODULE_FOLDER "initstate", module), &status) == 0
               ? status.st_ino
               : 0;
}

struct bytes loaded_module_build_id(const char *module, struct arena *arena)
{
    CLEANUP(buffer_deinit) struct buffer notes = {0};
    if (!file_read(arena_printf(arena, MODULE_FOLDER "notes/.note.gnu.build-id", module), &notes))
        return (struct bytes){0};
    return notes_build_id(
        (struct bytes){arena_copy(arena, buffer_text(&notes), notes.length), notes.length});
}

struct error *loaded_module_section(const char *module, const char *section, bool is_needed,
                                    uint64_t *address)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    const char *path = arena_printf(&arena, MODULE_FOLDER "sections/%s", module, section);
    *address = 0;
    if (!file_read(path, &text)) {
        int number = errno;
        if (number == ENOENT && !is_needed)
            return NULL;
        return error_hint(
            error_from_errno(number, "cannot read where module %s is in %s", module, path),
            number == ENOENT ? "the module must stay loaded, and the kernel needs CONFIG_KALLSYMS"
                             : "run xprobe as root");
    }
    *address = strtoull(buffer_text(&text), NULL, 16);
    if (*address)
        return NULL;
    return error_hint(
        error_create(ERROR_FAILED, "the kernel hides the addresses of module %s", module),
        "run xprobe as root (or with CAP_SYSLOG), after: sysctl kernel.kptr_restrict=1");
}
