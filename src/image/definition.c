#include "image/definition.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"

/* A search reads much of the image, and every inlined copy asks the same question. */
struct known_definition {
    struct known_definition *next;
    const char *name;
    int tag;
    Dwarf_Die die; /* addr is NULL if there is none */
    bool ambiguous;
};

static bool has_same_members(Dwarf_Die *a, Dwarf_Die *b)
{
    Dwarf_Die left = die_first_child(a);
    Dwarf_Die right = die_first_child(b);
    for (; left.addr && right.addr; left = die_next(&left), right = die_next(&right)) {
        const char *name = dwarf_diename(&left);
        if (dwarf_tag(&left) == DW_TAG_member &&
            ((name && !die_is_named(&right, name)) ||
             die_number(&left, DW_AT_data_member_location, 0) !=
                 die_number(&right, DW_AT_data_member_location, 0)))
            return false;
    }
    return true;
}

static bool is_same_definition(Dwarf_Die *a, Dwarf_Die *b)
{
    return die_number(a, DW_AT_byte_size, 0) == die_number(b, DW_AT_byte_size, 0) &&
           die_number(a, DW_AT_decl_line, 0) == die_number(b, DW_AT_decl_line, 0) &&
           has_same_members(a, b);
}

static void search_unit(struct known_definition *known, Dwarf_Die *unit)
{
    FOR_EACH_CHILD (child, unit) {
        if (dwarf_tag(&child) != known->tag || dwarf_hasattr(&child, DW_AT_declaration) ||
            !die_is_named(&child, known->name))
            continue;
        if (!known->die.addr)
            known->die = child;
        else if (!is_same_definition(&known->die, &child))
            known->ambiguous = true;
        return;
    }
}

static struct error *search(struct image *image, struct known_definition *known)
{
    struct units units;
    TRY(units_that_may_name(&image->units, &image->arena, known->name, &units));
    for (size_t i = 0; i < units.count && !known->ambiguous; i++)
        search_unit(known, &units.dies[i]);
    return NULL;
}

struct error *definition_find(struct image *image, const char *type_name, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    name = name ? name : "";
    struct known_definition *known = image->definitions;
    while (known && (known->tag != dwarf_tag(die) || strcmp(known->name, name) != 0))
        known = known->next;
    if (!known) {
        known = arena_alloc(&image->arena, sizeof *known);
        *known = (struct known_definition){
            .next = image->definitions, .name = name, .tag = dwarf_tag(die)};
        if (*name)
            TRY(search(image, known));
        image->definitions = known;
    }

    if (known->ambiguous)
        return error_hint(error_create(ERROR_FAILED,
                                       "%s is only declared here, and other files of %s define "
                                       "it in different ways",
                                       type_name, image->file.path),
                          "probe a function in a file that includes its definition");
    if (!known->die.addr)
        return error_hint(error_create(ERROR_FAILED, "%s is declared in %s but never defined",
                                       type_name, image->file.path),
                          "probe a function in the library that defines it, with -x");
    *die = known->die;
    return NULL;
}
