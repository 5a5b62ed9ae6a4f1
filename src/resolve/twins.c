#include "resolve/twins.h"

#include <dwarf.h>
#include <string.h>

#include "base/demangle.h"
#include "image/die.h"
#include "resolve/wrappers.h"

static bool is_defined(struct image *image, struct arena *arena, const char *name)
{
    struct units units = {0};
    error_destroy(units_with_function(&image->units, arena, name, &units));
    for (size_t i = 0; i < units.count; i++) {
        FOR_EACH_CHILD (child, &units.dies[i]) {
            if (dwarf_tag(&child) == DW_TAG_subprogram && die_is_named(&child, name) &&
                !dwarf_hasattr(&child, DW_AT_declaration) && !dwarf_hasattr(&child, DW_AT_inline) &&
                !die_is_assembly(&child))
                return true;
        }
    }
    return false;
}

/* The variants of a constructor have one name, and any other alias is another function. */
static const char *mangled_twin(const struct symbols *symbols, struct arena *arena,
                                const struct symbol *first, const char *function)
{
    const char *names[2] = {0};
    for (const struct symbol *alias = first;
         alias < symbols->items + symbols->count && alias->address == first->address; alias++) {
        const char *name = symbol_is_thunk(alias->name) ? NULL : demangle(arena, alias->name, true);
        if (name && (!names[0] || strcmp(name, names[0]) != 0))
            names[names[0] != NULL] = name;
    }
    if (!names[1])
        return NULL;
    const char *own = demangle(arena, function, true);
    return (own ? strcmp(names[0], own) == 0 : strstr(names[0], function) != NULL) ? names[1]
                                                                                   : names[0];
}

const char *twin_at(struct image *image, struct arena *arena, uint64_t address,
                    const char *function)
{
    const struct symbols *symbols = &image->symbols;
    const struct symbol *alias = symbols_containing(symbols, address, "");
    if (!alias)
        return NULL;
    while (alias > symbols->items && alias[-1].address == address)
        alias--;
    const struct symbol *next = alias + 1;
    if (is_mangled(alias->name) && next < symbols->items + symbols->count &&
        next->address == address)
        return mangled_twin(symbols, arena, alias, function);
    for (; image->dwarf && alias < symbols->items + symbols->count && alias->address == address;
         alias++) {
        const char *name = arena_strndup(arena, alias->name, strcspn(alias->name, "."));
        if (strcmp(name, function) != 0 && is_defined(image, arena, name))
            return is_defined(image, arena, function) ? name : NULL;
    }
    return NULL;
}
