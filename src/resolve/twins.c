#include "resolve/twins.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"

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

const char *twin_at(struct image *image, struct arena *arena, uint64_t address,
                    const char *function)
{
    const struct symbols *symbols = &image->symbols;
    const struct symbol *alias = image->dwarf ? symbols_containing(symbols, address, "") : NULL;
    if (!alias)
        return NULL;
    while (alias > symbols->items && alias[-1].address == address)
        alias--;
    for (; alias < symbols->items + symbols->count && alias->address == address; alias++) {
        const char *name = arena_strndup(arena, alias->name, strcspn(alias->name, "."));
        if (strcmp(name, function) != 0 && is_defined(image, arena, name))
            return is_defined(image, arena, function) ? name : NULL;
    }
    return NULL;
}
