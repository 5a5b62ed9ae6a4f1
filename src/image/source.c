#include "image/source.h"

#include <dwarf.h>
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"
#include "base/text.h"
#include "base/text_file.h"
#include "image/debuginfod.h"
#include "image/die.h"
#include "image/source_check.h"

enum {
    LARGEST_SOURCE_MB = 64
};

/* libdw has already put the compiler's folder before some names, which shows only if that folder
 * is absolute. Debian's packages have relative ones, such as ./libio. */
static const char *path_at_build(struct arena *arena, Dwarf_Die *unit, const char *path)
{
    const char *folder = die_string(unit, DW_AT_comp_dir);
    if (path[0] == '/' || !folder || die_shorten_path(unit, path) != path)
        return path;
    return arena_printf(arena, "%s/%s", folder, path);
}

/* Whether its ".." lead out of the folder that it is put under. */
static bool climbs_out(const char *path)
{
    long depth = 0;
    for (; *(path += strspn(path, "/")) && depth >= 0; path += strcspn(path, "/")) {
        if (text_starts_with(path, "../"))
            depth--;
        else if (!text_starts_with(path, "./"))
            depth++;
    }
    return depth < 0;
}

/* A container's DWARF must not lead to any other file of the host. */
static void add_under(struct strings *candidates, struct image *image, const char *folder,
                      const char *path)
{
    if (!image->paths->root || !climbs_out(path))
        strings_add(candidates, &image->arena, arena_printf(&image->arena, "%s/%s", folder, path));
}

/* Longer tails come first, so that lib/util.c is not taken for another folder's util.c. */
static void add_tails(struct strings *candidates, struct image *image, const char *path)
{
    const struct strings *folders = &image->paths->source_folders;
    for (const char *tail = path; tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        for (size_t i = 0; i < folders->count; i++)
            add_under(candidates, image, folders->items[i], tail);
    }
}

static const char *in_own_root(struct image *image, const char *path)
{
    const char *root = image->paths->root;
    return root ? arena_printf(&image->arena, "%s/%s", root, path + (path[0] == '/')) : path;
}

static struct strings list_candidates(struct image *image, const char *path)
{
    struct arena *arena = &image->arena;
    struct strings candidates = {0};
    add_tails(&candidates, image, path);
    if (image->paths->symfs)
        add_under(&candidates, image, image->paths->symfs, path);
    strings_add(&candidates, arena, in_own_root(image, path));
    const char *folder = dirname(path_absolute(arena, image->file.path));
    if (path[0] != '/' && (!image->paths->root || path_root_length(image->file.path)))
        strings_add(&candidates, arena, arena_printf(arena, "%s/%s", folder, path));
    return candidates;
}

static struct error *explain_absence(struct image *image, const char *path)
{
    struct stat status;
    if (path_stat(in_own_root(image, path), &status))
        return error_hint(error_create(ERROR_FAILED, "the source %s is not a regular file", path),
                          "name the folder that has the real one with -s DIR");
    struct error *error = errno == EACCES
                              ? error_from_errno(errno, "cannot reach the source file %s", path)
                              : error_create(ERROR_FAILED, "cannot find the source file %s", path);
    if (image->paths->source_folders.count)
        return error_hint(error, "no folder given with -s has it, under any tail of that path");
    return error_hint(error, "name the top folder of the sources with -s DIR");
}

static struct error *read_text(struct arena *arena, const char *path, struct bytes *text)
{
    CLEANUP(buffer_deinit) struct buffer file = {0};
    if (file_read_regular(path, (size_t)LARGEST_SOURCE_MB << 20, &file)) {
        *text = (struct bytes){arena_copy(arena, file.data, file.length), file.length};
        return NULL;
    }
    struct error *error = errno == EFBIG
                              ? error_create(ERROR_FAILED, "the source file %s is over %d MB", path,
                                             LARGEST_SOURCE_MB)
                              : error_from_errno(errno, "cannot read the source file %s", path);
    return error_hint(error, "name a folder that has another copy with -s DIR");
}

static struct error *load(struct image *image, Dwarf_Die *unit, const char *path_in_dwarf,
                          const char *path, struct source *source)
{
    *source = (struct source){.path = path};
    struct bytes text = {0};
    TRY(read_text(&image->arena, path, &text));
    source->lines = text_file_lines(text, &image->arena, &source->line_count);
    return source_check(image, unit, path_in_dwarf, text, source);
}

/* A server may send what is at that path today. It is shown under the name that it was compiled by.
 */
static struct error *load_download(struct image *image, Dwarf_Die *unit, const char *path_in_dwarf,
                                   const char *download, struct source *source)
{
    const char *path = path_at_build(&image->arena, unit, path_in_dwarf);
    struct error *error = load(image, unit, path_in_dwarf, download, source);
    if (error) {
        unlink(download);
        return error_hint(error, "that was debuginfod's copy of %s, and it is not kept", path);
    }
    source->path = path;
    if (source->doubt)
        source->doubt = arena_printf(
            &image->arena, "debuginfod's copy of %s is newer than %s, and may have changed since",
            path, image->file.path);
    return NULL;
}

static struct error *hint_at_servers(const struct image *image, const char *path,
                                     struct error *error)
{
    if (!image->file.build_id.size)
        return error;
    if (image->paths->debuginfod && path[0] != '/')
        return error_hint(
            error, "debuginfod did not send it; a server seldom can when the path is relative");
    return error_hint(error, "%s", debuginfod_advice(image->paths->debuginfod));
}

/* A file that has the right name and the wrong text does not hide a later one. */
struct error *source_load(struct image *image, Dwarf_Die *unit, const char *path_in_dwarf,
                          struct source *source)
{
    const char *path = path_at_build(&image->arena, unit, path_in_dwarf);
    struct strings candidates = list_candidates(image, path);
    struct error *first_error = NULL;
    for (size_t i = 0; i < candidates.count; i++) {
        if (!file_is_regular(candidates.items[i]))
            continue;
        struct error *error = load(image, unit, path_in_dwarf, candidates.items[i], source);
        if (!error) {
            error_destroy(first_error);
            return NULL;
        }
        if (first_error)
            error_destroy(error);
        else
            first_error = error;
    }
    const char *download = climbs_out(path) ? NULL
                                            : debuginfod_source_file(image->paths->debuginfod,
                                                                     image->file.build_id, path);
    if (!download)
        return first_error ? first_error
                           : hint_at_servers(image, path, explain_absence(image, path));
    error_destroy(first_error);
    return load_download(image, unit, path_in_dwarf, download, source);
}
