#include "image/dwarf_type.h"

#include <dwarf.h>
#include <string.h>

#include "image/definition.h"
#include "image/die.h"

/* A struct or enum whose contents are still in the file. */
struct lazy_type {
    struct type type;
    struct image *image;
    Dwarf_Die die;
};

static struct type *read_type(struct image *image, Dwarf_Die *die, unsigned depth);

static struct type *read_referenced(struct image *image, Dwarf_Die *die, unsigned depth)
{
    if (!dwarf_hasattr_integrate(die, DW_AT_type))
        return type_simple(&image->arena, TYPE_VOID, "void", 0);
    Dwarf_Die target;
    if (depth > DIE_DEEPEST_NESTING || !die_reference(die, DW_AT_type, &target))
        return type_simple(&image->arena, TYPE_OTHER, NULL, 0);
    return read_type(image, &target, depth + 1);
}

static bool is_signed_encoding(uint64_t encoding)
{
    return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static struct type *read_base(struct image *image, Dwarf_Die *die)
{
    uint64_t size = die_number(die, DW_AT_byte_size, 0);
    struct type *type = type_simple(&image->arena, TYPE_OTHER, dwarf_diename(die), size);
    if (size == 0 || size > 16 || (size & (size - 1)))
        return type;
    uint64_t encoding = die_number(die, DW_AT_encoding, 0);
    type->is_signed = is_signed_encoding(encoding);
    if (type->is_signed || encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
        encoding == DW_ATE_UTF) {
        type->kind = TYPE_INTEGER;
        type->is_plain_char = size == 1 && strcmp(type->name, "char") == 0;
    } else if (encoding == DW_ATE_boolean) {
        type->kind = TYPE_BOOL;
    } else if (encoding == DW_ATE_float) {
        type->kind = TYPE_FLOAT;
        type->is_long_double = size == 16 && strcmp(type->name, "long double") == 0;
    }
    return type;
}

/* False for a virtual base class, whose offset is computed at run time. */
static bool read_byte_offset(Dwarf_Die *member, uint64_t *offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    *offset = 0;
    if (!dwarf_attr(member, DW_AT_data_member_location, &attribute) ||
        dwarf_formudata(&attribute, offset) == 0)
        return true;
    if (dwarf_getlocation(&attribute, &ops, &count) != 0 || count != 1 ||
        ops[0].atom != DW_OP_plus_uconst)
        return false;
    *offset = ops[0].number;
    return true;
}

static bool read_member(struct image *image, Dwarf_Die *die, struct member *member)
{
    uint64_t byte_offset;
    int tag = dwarf_tag(die);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
        dwarf_hasattr(die, DW_AT_declaration) || !read_byte_offset(die, &byte_offset))
        return false;
    *member = (struct member){
        .name = dwarf_diename(die),
        .type = dwarf_type_of(image, die),
        .bit_offset = 8 * byte_offset + die_number(die, DW_AT_data_bit_offset, 0),
        .bit_size = (unsigned)die_number(die, DW_AT_bit_size, 0),
    };
    member->type->declared_alignment =
        LARGER(member->type->declared_alignment, die_number(die, DW_AT_alignment, 0));
    /* The older encoding counts from the most significant bit of the storage unit. */
    if (dwarf_hasattr(die, DW_AT_bit_offset))
        member->bit_offset += 8 * die_number(die, DW_AT_byte_size, member->type->size) -
                              die_number(die, DW_AT_bit_offset, 0) - member->bit_size;
    return true;
}

static bool is_copied_as_bytes(Dwarf_Die *die)
{
    uint64_t convention = die_number(die, DW_AT_calling_convention, 0);
    if (convention)
        return convention == DW_CC_pass_by_value;
    /* gcc does not say. A class without methods or bases has no copy constructor of its own. */
    FOR_EACH_CHILD (child, die) {
        if (dwarf_tag(&child) == DW_TAG_subprogram || dwarf_tag(&child) == DW_TAG_inheritance)
            return false;
    }
    return true;
}

static struct error *complete_struct(struct type *type)
{
    struct lazy_type *lazy = (struct lazy_type *)type;
    if (dwarf_hasattr(&lazy->die, DW_AT_declaration))
        TRY(definition_find(lazy->image, type->name, &lazy->die));
    type->size = die_number(&lazy->die, DW_AT_byte_size, 0);
    type->copied_as_bytes = is_copied_as_bytes(&lazy->die);
    FOR_EACH_CHILD (child, &lazy->die) {
        struct member member;
        if (!read_member(lazy->image, &child, &member))
            continue;
        type->members =
            arena_grow(&lazy->image->arena, type->members, type->member_count, sizeof member);
        type->members[type->member_count++] = member;
    }
    if (dwarf_tag(&lazy->die) != DW_TAG_union_type)
        type_open_last_member(type);
    return NULL;
}

static struct error *complete_enum(struct type *type)
{
    struct lazy_type *lazy = (struct lazy_type *)type;
    FOR_EACH_CHILD (child, &lazy->die) {
        const char *name = dwarf_diename(&child);
        if (dwarf_tag(&child) != DW_TAG_enumerator || !name)
            continue;
        type->enumerators = arena_grow(&lazy->image->arena, type->enumerators,
                                       type->enumerator_count, sizeof(struct enumerator));
        type->enumerators[type->enumerator_count++] =
            (struct enumerator){name, die_number(&child, DW_AT_const_value, 0)};
    }
    return NULL;
}

static struct type *read_tagged(struct image *image, Dwarf_Die *die, enum type_kind kind,
                                const char *keyword)
{
    const char *tag = dwarf_diename(die);
    struct lazy_type *lazy = arena_alloc(&image->arena, sizeof *lazy);
    lazy->image = image;
    lazy->die = *die;
    lazy->type = (struct type){
        .kind = kind,
        .name = arena_printf(&image->arena, "%s %s", keyword, tag ? tag : "{...}"),
        .size = die_number(die, DW_AT_byte_size, 0),
        .declared_alignment = die_number(die, DW_AT_alignment, 0),
        .identity = die->addr,
        .complete = kind == TYPE_ENUM ? complete_enum : complete_struct,
    };
    return &lazy->type;
}

static struct type *read_enum(struct image *image, Dwarf_Die *die, unsigned depth)
{
    struct type *type = read_tagged(image, die, TYPE_ENUM, "enum");
    struct type *underlying = read_referenced(image, die, depth);
    type->is_signed =
        underlying->is_signed || is_signed_encoding(die_number(die, DW_AT_encoding, 0));
    if (type->size == 0 || type->size > 8)
        type->kind = TYPE_OTHER;
    return type;
}

/* Each subrange is a dimension, outermost first. */
static struct type *read_dimensions(struct image *image, Dwarf_Die subrange, struct type *element,
                                    unsigned depth)
{
    if (!subrange.addr)
        return element;
    if (dwarf_tag(&subrange) != DW_TAG_subrange_type || depth > DIE_DEEPEST_NESTING)
        return type_simple(&image->arena, TYPE_OTHER, NULL, 0);
    element = read_dimensions(image, die_next(&subrange), element, depth + 1);
    /* Rows whose length is known only at run time have no stride to index by. */
    if (element->kind == TYPE_ARRAY && element->element_count == 0)
        return type_simple(&image->arena, TYPE_OTHER, "variable-length array", 0);
    uint64_t count = die_number(&subrange, DW_AT_upper_bound, UINT64_MAX) + 1;
    count = die_number(&subrange, DW_AT_count, count);
    return type_array_of(&image->arena, element, count, count == 0);
}

static struct type *read_array(struct image *image, Dwarf_Die *die, unsigned depth)
{
    struct type *element = read_referenced(image, die, depth);
    if (dwarf_hasattr(die, DW_AT_GNU_vector) || !dwarf_haschildren(die))
        return type_simple(&image->arena, TYPE_OTHER, "vector", 0);
    return read_dimensions(image, die_first_child(die), element, depth);
}

static struct type *read_reference(struct image *image, Dwarf_Die *die, unsigned depth)
{
    struct type *type = type_pointer_to(&image->arena, read_referenced(image, die, depth));
    type->kind = TYPE_REFERENCE;
    type->name = arena_printf(&image->arena, "%s &", type->target->name);
    return type;
}

static struct type *read_qualified(struct image *image, Dwarf_Die *die, unsigned depth,
                                   const char *qualifier)
{
    struct type *type = read_referenced(image, die, depth);
    type_qualify(&image->arena, type, qualifier);
    return type;
}

static struct type *read_typedef(struct image *image, Dwarf_Die *die, unsigned depth)
{
    struct type *type = read_referenced(image, die, depth);
    const char *name = dwarf_diename(die);
    type->name = name ? name : type->name;
    type->declared_alignment = die_number(die, DW_AT_alignment, type->declared_alignment);
    return type;
}

/* Each call makes a new type, which the caller may rename. */
static struct type *read_type(struct image *image, Dwarf_Die *die, unsigned depth)
{
    /* With type units, this is a stub that points at the real entry. */
    Dwarf_Die in_type_unit;
    if (die_reference(die, DW_AT_signature, &in_type_unit))
        die = &in_type_unit;
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type:
        return read_base(image, die);
    case DW_TAG_pointer_type:
        return type_pointer_to(&image->arena, read_referenced(image, die, depth));
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return read_reference(image, die, depth);
    case DW_TAG_structure_type:
        return read_tagged(image, die, TYPE_STRUCT, "struct");
    case DW_TAG_class_type:
        return read_tagged(image, die, TYPE_STRUCT, "class");
    case DW_TAG_union_type:
        return read_tagged(image, die, TYPE_STRUCT, "union");
    case DW_TAG_enumeration_type:
        return read_enum(image, die, depth);
    case DW_TAG_array_type:
        return read_array(image, die, depth);
    case DW_TAG_typedef:
        return read_typedef(image, die, depth);
    case DW_TAG_const_type:
        return read_qualified(image, die, depth, "const");
    case DW_TAG_volatile_type:
        return read_qualified(image, die, depth, "volatile");
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        return read_referenced(image, die, depth);
    case DW_TAG_subroutine_type:
        return type_simple(&image->arena, TYPE_FUNCTION, "function", 0);
    default:
        return type_simple(&image->arena, TYPE_OTHER, dwarf_diename(die), 0);
    }
}

struct type *dwarf_type_of(struct image *image, Dwarf_Die *die)
{
    return read_referenced(image, die, 0);
}

struct type *dwarf_type_from(struct image *image, Dwarf_Die *type)
{
    return read_type(image, type, 0);
}
