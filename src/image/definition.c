#include "image/definition.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"
#include "image/die_scopes.h"

/* A search reads much of the image, and every inlined copy asks the same question. */
struct known_definition {
    struct known_definition *next;
    const char *name;
    int tag;
    Dwarf_Die die; /* addr is NULL if there is none */
    bool ambiguous;
};

/* Each unit describes only the nested types and the methods that it uses. */
static Dwarf_Die next_member(Dwarf_Die die)
{
    while (die.addr && (dwarf_tag(&die) != DW_TAG_member || dwarf_hasattr(&die, DW_AT_declaration)))
        die = die_next(&die);
    return die;
}

static bool has_same_members(Dwarf_Die *a, Dwarf_Die *b)
{
    Dwarf_Die left = next_member(die_first_child(a));
    Dwarf_Die right = next_member(die_first_child(b));
    for (; left.addr && right.addr;
         left = next_member(die_next(&left)), right = next_member(die_next(&right))) {
        const char *name = dwarf_diename(&left);
        if ((name && !die_is_named(&right, name)) ||
            die_number(&left, DW_AT_data_member_location, 0) !=
                die_number(&right, DW_AT_data_member_location, 0))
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

/* Looks through typedefs, pointers and arrays. A declaration agrees with any definition. */
static bool is_same_type(Dwarf_Die a, Dwarf_Die b)
{
    for (unsigned depth = 0; depth < DIE_DEEPEST_NESTING; depth++) {
        bool a_is_void = dwarf_peel_type(&a, &a) != 0;
        bool b_is_void = dwarf_peel_type(&b, &b) != 0;
        if (a_is_void || b_is_void)
            return a_is_void == b_is_void;
        Dwarf_Word sizes[2] = {0};
        int tag = dwarf_tag(&a);
        if (tag != dwarf_tag(&b))
            return false;
        if (dwarf_hasattr(&a, DW_AT_declaration) || dwarf_hasattr(&b, DW_AT_declaration))
            return dwarf_diename(&a) && die_is_named(&b, dwarf_diename(&a));
        dwarf_aggregate_size(&a, &sizes[0]);
        dwarf_aggregate_size(&b, &sizes[1]);
        if (sizes[0] != sizes[1])
            return false;
        if (tag == DW_TAG_base_type)
            return die_number(&a, DW_AT_encoding, 0) == die_number(&b, DW_AT_encoding, 0);
        if (tag != DW_TAG_pointer_type && tag != DW_TAG_array_type)
            return is_same_definition(&a, &b);
        if (!dwarf_hasattr(&a, DW_AT_type) || !dwarf_hasattr(&b, DW_AT_type))
            return dwarf_hasattr(&a, DW_AT_type) == dwarf_hasattr(&b, DW_AT_type);
        if (!die_reference(&a, DW_AT_type, &a) || !die_reference(&b, DW_AT_type, &b))
            return false;
    }
    return false;
}

/* C++ lets one file call a class what another calls a struct. */
static bool has_tag(Dwarf_Die *die, int tag)
{
    int own = dwarf_tag(die);
    return own == tag || (tag != DW_TAG_union_type && own != DW_TAG_union_type &&
                          (tag == DW_TAG_class_type || tag == DW_TAG_structure_type) &&
                          die_is_class(die) && die_is_cxx(die));
}

/* Where the last part of a qualified name starts. */
static const char *last_part(const char *name)
{
    const char *last = name;
    for (size_t depth = 0; *name; name++) {
        depth += *name == '<';
        depth -= *name == '>' && depth;
        last = depth == 0 && *name == ':' ? name + 1 : last;
    }
    return last;
}

/* Only a qualified name is looked for in namespaces and classes. */
static bool find_in(struct image *image, const struct known_definition *known, Dwarf_Die *parent,
                    unsigned depth, Dwarf_Die *found)
{
    const char *own_name = last_part(known->name);
    FOR_EACH_CHILD (child, parent) {
        if (has_tag(&child, known->tag) && !dwarf_hasattr(&child, DW_AT_declaration) &&
            die_is_named(&child, own_name) &&
            (!die_is_cxx(&child) && depth == 0
                 ? own_name == known->name
                 : strcmp(die_qualified_name(image, &image->arena, &child), known->name) == 0)) {
            *found = child;
            return true;
        }
        if (own_name != known->name && depth < DIE_DEEPEST_NESTING &&
            (dwarf_tag(&child) == DW_TAG_namespace || die_is_class(&child)) &&
            find_in(image, known, &child, depth + 1, found))
            return true;
    }
    return false;
}

static struct error *search(struct image *image, struct known_definition *known)
{
    struct units units;
    TRY(units_that_may_name(&image->units, &image->arena, last_part(known->name), &units));
    for (size_t i = 0; i < units.count && !known->ambiguous; i++) {
        Dwarf_Die found;
        if (!find_in(image, known, &units.dies[i], 0, &found))
            continue;
        if (!known->die.addr)
            known->die = found;
        else if (!is_same_type(known->die, found))
            known->ambiguous = true;
    }
    return NULL;
}

struct error *definition_named(struct image *image, int tag, const char *name,
                               const char *type_name, Dwarf_Die *die)
{
    struct known_definition *known = image->definitions;
    while (known && (known->tag != tag || strcmp(known->name, name) != 0))
        known = known->next;
    if (!known) {
        known = arena_alloc(&image->arena, sizeof *known);
        *known = (struct known_definition){
            .next = image->definitions, .name = arena_strdup(&image->arena, name), .tag = tag};
        if (*name)
            TRY(search(image, known));
        image->definitions = known;
    }
    if (known->ambiguous)
        return error_hint(error_create(ERROR_FAILED,
                                       "%s is not defined here, and other files of %s define "
                                       "it in different ways",
                                       type_name, image->file.path),
                          "probe a function in a file that includes its definition");
    *die = known->die;
    struct image *kernel = die->addr ? NULL : image_kernel_of(image);
    return kernel && kernel->dwarf ? definition_named(kernel, tag, name, type_name, die) : NULL;
}

struct error *definition_find(struct image *image, const char *type_name, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    if (name && die_is_cxx(die))
        name = die_qualified_name(image, &image->arena, die);
    Dwarf_Die found = {0};
    TRY(definition_named(image, dwarf_tag(die), name ? name : "", type_name, &found));
    if (!found.addr)
        return error_hint(error_create(ERROR_FAILED, "%s is declared in %s but never defined",
                                       type_name, image->file.path),
                          image->module
                              ? "only the DWARF of the module and of its kernel is searched"
                              : "probe a function in the library that defines it, with -x");
    *die = found;
    return NULL;
}
