#include "resolve/source_path.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "image/die.h"

/* A ".." that has nothing to cancel is dropped too: it only says that the start is unknown. */
static const char *simplify(struct arena *arena, const char *path)
{
    char *simple = arena_alloc(arena, strlen(path) + 1);
    size_t root = *path == '/';
    size_t length = root;
    memcpy(simple, path, root);
    while (*path) {
        size_t size = strcspn(path, "/");
        if (size == 2 && text_starts_with(path, "..")) {
            while (length > root && simple[--length] != '/')
                continue;
        } else if (size > 1 || (size == 1 && *path != '.')) {
            if (length > root)
                simple[length++] = '/';
            memcpy(simple + length, path, size);
            length += size;
        }
        path += size + (path[size] == '/');
    }
    simple[length] = '\0';
    return simple;
}

const char *source_path_full(struct arena *arena, Dwarf_Die *die, const char *path)
{
    Dwarf_Die unit = die_unit(die);
    const char *folder = die_string(&unit, DW_AT_comp_dir);
    /* libdw has already put the folder in front of some paths. */
    if (*path == '/' || !folder || die_shorten_path(die, path) != path)
        return simplify(arena, path);
    return simplify(arena, arena_printf(arena, "%s/%s", folder, path));
}

const char *source_path_of_definition(struct arena *arena, Dwarf_Die *function)
{
    Dwarf_Die origin = die_origin(function);
    const char *path = die_declared_at(function).file;
    return path ? source_path_full(arena, &origin, path) : NULL;
}

static bool is_tail_of(const char *tail, const char *path)
{
    return pattern_matches_path((struct pattern){.text = tail}, path);
}

bool source_paths_agree(const char *a, const char *b)
{
    return is_tail_of(a, b) || is_tail_of(b, a);
}

bool source_path_matches(struct pattern typed, const char *path)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    bool is_absolute = typed.text[0] == '/';
    if (is_absolute || strstr(typed.text, "./") || strstr(typed.text, "//"))
        typed.text = simplify(&arena, typed.text);
    /* Distributions build with relative paths, and an editor shows the absolute one. */
    return pattern_matches_path(typed, path) || (is_absolute && is_tail_of(path, typed.text));
}
