#include "image/dwarf_type.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"
#include "image/dwarf_tagged.h"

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
    /* Rust's () is a struct without members in all but name. */
    if (size == 0 && die_is_rust(die)) {
        type->kind = TYPE_STRUCT;
        type->language = LANGUAGE_RUST;
    }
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

static struct type *read_enum(struct image *image, Dwarf_Die *die, unsigned depth)
{
    struct type *type = dwarf_tagged_type(image, die, TYPE_ENUM, "enum");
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

/* Rust and Go name their pointers. To Rust, one that starts with & is a reference. */
static struct type *read_pointer(struct image *image, Dwarf_Die *die, unsigned depth)
{
    struct type *type = type_pointer_to(&image->arena, read_referenced(image, die, depth));
    const char *name = dwarf_diename(die);
    type->language = dwarf_language_of(die);
    if (name && type->language >= LANGUAGE_RUST) {
        type->name = name;
        type->kind = *name == '&' ? TYPE_REFERENCE : TYPE_POINTER;
    }
    return type;
}

/* In the Itanium ABI, one to data is an offset, and one to a method has two words. */
static struct type *read_member_pointer(struct image *image, Dwarf_Die *die, unsigned depth)
{
    struct arena *arena = &image->arena;
    struct type *offset = type_integer(arena, sizeof(uint64_t), true);
    if (read_referenced(image, die, depth)->kind != TYPE_FUNCTION) {
        offset->name = "pointer to member";
        return offset;
    }
    struct type *type = type_simple(arena, TYPE_STRUCT, "pointer to method", 2 * offset->size);
    struct type *code = type_pointer_to(arena, type_simple(arena, TYPE_FUNCTION, "function", 0));
    type_add_member(arena, type, (struct member){.name = "function", .type = code});
    type_add_member(arena, type,
                    (struct member){.name = "offset", .type = offset, .bit_offset = 64});
    type->copied_as_bytes = true;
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
        return read_pointer(image, die, depth);
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return read_reference(image, die, depth);
    case DW_TAG_structure_type:
        return dwarf_tagged_type(image, die, TYPE_STRUCT, "struct");
    case DW_TAG_class_type:
        return dwarf_tagged_type(image, die, TYPE_STRUCT, "class");
    case DW_TAG_union_type:
        return dwarf_tagged_type(image, die, TYPE_STRUCT, "union");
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
    case DW_TAG_ptr_to_member_type:
        return read_member_pointer(image, die, depth);
    default:
        /* Only a function's declaration has it. The definition gives any type but void. */
        if (die_is_named(die, "auto"))
            return type_simple(&image->arena, TYPE_VOID, "void", 0);
        if (die_is_named(die, "decltype(nullptr)"))
            return type_pointer_to(&image->arena, type_simple(&image->arena, TYPE_VOID, "void", 0));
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
