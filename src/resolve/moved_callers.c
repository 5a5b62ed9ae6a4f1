#include "resolve/moved_callers.h"

#include <string.h>

#include "image/function_lookup.h"

enum {
    MOST_KNOWN_PARAMETERS = 2
};

struct row {
    struct moved_callers moved;
    const char *result;
    struct {
        const char *name;
        const char *type;
        bool is_constant_pointer; /* to `type` */
    } parameters[MOST_KNOWN_PARAMETERS];
};

/* Every call of the old function, if it is still there, passes through the successor. So only the
 * successor is probed, and no call is counted twice. docs/without-dwarf.md lists the rows. */
static const struct row rows[] = {
    {{"do_sys_open", "do_sys_openat2", 2,
      "; it sees openat2(2) too, and has how->flags and how->mode for flags and mode"},
     "long",
     {{"dfd", "int", false}, {"filename", "char", true}}},
    {{"_do_fork", "kernel_clone", 1, ""}, "int", {{"args", "void", true}}},
};

const struct moved_callers *moved_callers_of(const struct image *image, const char *function)
{
    for (size_t i = 0; image->is_kernel && !image->dwarf && i < ARRAY_LENGTH(rows); i++) {
        const struct moved_callers *moved = &rows[i].moved;
        if (strcmp(moved->function, function) == 0 &&
            symbols_have_function(&image->symbols, moved->successor))
            return moved;
    }
    return NULL;
}

const struct moved_callers *moved_callers_at(const struct image *image,
                                             const struct instance *instance)
{
    const struct moved_callers *moved =
        instance->name ? moved_callers_of(image, instance->name) : NULL;
    const struct symbol *symbol =
        moved ? symbols_containing(&image->symbols, instance->entry.address, moved->successor)
              : NULL;
    return symbol && symbol_is_function(symbol, moved->successor) ? moved : NULL;
}

bool moved_callers_prototype(struct image *image, const struct instance *instance,
                             struct prototype *prototype)
{
    struct arena *arena = &image->arena;
    const struct row *row = (const struct row *)moved_callers_at(image, instance);
    if (!row)
        return false;
    *prototype = (struct prototype){
        .result = type_built_in(arena, row->result),
        .parameters = arena_alloc(arena, MOST_KNOWN_PARAMETERS * sizeof *prototype->parameters),
        .count = row->moved.shared_parameters,
    };
    for (size_t i = 0; i < prototype->count; i++) {
        struct type *type = type_built_in(arena, row->parameters[i].type);
        if (row->parameters[i].is_constant_pointer) {
            type_qualify(arena, type, "const");
            type = type_pointer_to(arena, type);
        }
        prototype->parameters[i] = (struct parameter){row->parameters[i].name, type};
    }
    return true;
}
