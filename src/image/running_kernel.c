#include "image/running_kernel.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/system.h"
#include "image/debuginfod.h"
#include "image/side_file.h"

#define NOTES_PATH "/sys/kernel/notes"

struct bytes notes_build_id(struct bytes notes)
{
    struct reader reader = {.bytes = notes};
    for (;;) {
        size_t name_size = reader_number(&reader, 4);
        size_t size = reader_number(&reader, 4);
        uint64_t type = reader_number(&reader, 4);
        struct bytes name = reader_bytes(&reader, ROUND_UP(name_size, 4));
        struct bytes contents = reader_bytes(&reader, ROUND_UP(size, 4));
        if (reader.overrun)
            return (struct bytes){0};
        if (type == NT_GNU_BUILD_ID && name_size == sizeof "GNU" &&
            memcmp(name.data, "GNU", name_size) == 0)
            return (struct bytes){contents.data, size};
    }
}

static struct error *read_build_id(struct arena *arena, struct bytes *build_id)
{
    CLEANUP(buffer_deinit) struct buffer notes = {0};
    if (!file_read(NOTES_PATH, &notes))
        return error_hint(
            error_from_errno(errno, "cannot read the kernel's build id in " NOTES_PATH),
            "mount sysfs on /sys");
    *build_id =
        notes_build_id((struct bytes){arena_copy(arena, notes.data, notes.length), notes.length});
    if (build_id->size)
        return NULL;
    return error_hint(error_create(ERROR_FAILED, "the running kernel has no build id"),
                      "no vmlinux can be matched to it; link the kernel with --build-id");
}

const char *running_kernel_debug_package(struct arena *arena)
{
    struct utsname system;
    uname(&system);
    return arena_printf(arena, "install its debug package (Debian: apt install linux-image-%s-dbg)",
                        system.release);
}

static struct error *check_build_id(const struct elf_file *vmlinux, struct arena *arena,
                                    struct bytes build_id)
{
    if (elf_file_has_build_id(vmlinux, build_id))
        return NULL;
    struct error *error = error_create(
        ERROR_FAILED, "%s is not the running kernel: it is from another build", vmlinux->path);
    error_hint(error, "its build id is %s, and the kernel's is %s;",
               build_id_text(arena, vmlinux->build_id), build_id_text(arena, build_id));
    error_hint(error, "%s,", running_kernel_debug_package(arena));
    return error_hint(error,
                      "name the vmlinux that it was built from with -k FILE, or leave out -k");
}

struct error *running_kernel_check(const struct elf_file *vmlinux, struct arena *arena)
{
    struct bytes build_id = {0};
    TRY(read_build_id(arena, &build_id));
    return check_build_id(vmlinux, arena, build_id);
}

static const char *objection(const struct elf_file *vmlinux, struct arena *arena,
                             const void *context)
{
    const struct bytes *build_id = context;
    if (!elf_file_has_build_id(vmlinux, *build_id))
        return side_file_other_build(arena, vmlinux->build_id, *build_id);
    return elf_file_has_dwarf(vmlinux) ? NULL : "it has no DWARF";
}

const char *running_kernel_find(const struct search_paths *paths, struct arena *arena,
                                struct strings *problems)
{
    struct bytes build_id = {0};
    struct error *error = read_build_id(arena, &build_id);
    if (error) {
        strings_add(problems, arena,
                    arena_printf(arena, "no vmlinux is looked for: %s", error->message));
        error_destroy(error);
        return NULL;
    }
    struct utsname system;
    uname(&system);
    const char *release = system.release;
    const char *usual[] = {
        arena_printf(arena, "/boot/vmlinux-%s", release),
        arena_printf(arena, "/lib/modules/%s/vmlinux", release),
        arena_printf(arena, "/lib/modules/%s/build/vmlinux", release),
        arena_printf(arena, "/boot/vmlinux-%s.debug", release),
        "/boot/vmlinux",
    };
    struct strings candidates = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(usual); i++) {
        search_paths_add_debug(paths, arena, usual[i], &candidates);
        search_paths_add_loose(paths, arena, basename(usual[i]), &candidates);
    }
    search_paths_add_build_id(paths, arena, build_id, &candidates);
    for (size_t i = 0; i < ARRAY_LENGTH(usual); i++)
        strings_add(&candidates, arena, search_paths_rooted(paths, arena, usual[i]));

    struct side_search search = {
        .arena = arena, .candidates = candidates, .objection = objection, .wanted = &build_id};
    CLEANUP(elf_file_close) struct elf_file vmlinux = {0};
    if (side_file_find(&search, &vmlinux))
        return vmlinux.path;
    const char *download = debuginfod_whole_file(paths->debuginfod, build_id, "the kernel");
    if (!download)
        *problems = search.problems;
    return download;
}

static const char *local_cure(const struct image *image, struct arena *arena)
{
    if (image->module)
        return "build it with -g, or install its kernel's debug package (Debian: "
               "linux-image-RELEASE-dbg)";
    if (!image->is_running)
        return "name a vmlinux that has it with -k FILE, as from the kernel's debug package";
    return arena_printf(arena, "%s, or name its vmlinux with -k FILE",
                        running_kernel_debug_package(arena));
}

const char *kernel_dwarf_cure(const struct image *image, struct arena *arena)
{
    const char *cure = local_cure(image, arena);
    if (!image->is_running && !image->file.build_id.size)
        return cure;
    if (image->module && image->paths->debuginfod)
        return arena_printf(
            arena,
            "%s; nothing came from DEBUGINFOD_URLS (a search through many modules downloads none: name one with -m)",
            cure);
    return arena_printf(arena, "%s; %s", cure, debuginfod_advice(image->paths->debuginfod));
}
