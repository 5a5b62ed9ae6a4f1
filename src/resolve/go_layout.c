#include "resolve/go_layout.h"

#include <dwarf.h>

#include "image/die.h"

enum {
    WORD = 8,
    MOST_PARTS = 32,
    MOST_STEPS = 10000,
    LARGEST_TYPE = 1 << 30,
};

struct walk {
    struct arena *arena;
    struct go_layout layout;
    unsigned steps;
    unsigned empty_arrays; /* around this type, which then gives only its alignment */
};

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    return die_reference(die, DW_AT_type, type) && dwarf_peel_type(type, type) == 0;
}

static uint64_t size_of(Dwarf_Die *type)
{
    return die_number(type, DW_AT_byte_size, dwarf_tag(type) == DW_TAG_structure_type ? 0 : WORD);
}

static bool add_part(struct walk *walk, enum abi_class class, uint64_t offset, uint64_t size)
{
    struct go_layout *layout = &walk->layout;
    layout->alignment = LARGER(layout->alignment, size);
    if (!walk->empty_arrays && layout->part_count == MOST_PARTS) {
        layout->needs_memory = true;
    } else if (!walk->empty_arrays) {
        layout->parts =
            arena_grow(walk->arena, layout->parts, layout->part_count, sizeof *layout->parts);
        layout->parts[layout->part_count++] =
            (struct abi_scalar){class, (unsigned)offset, (unsigned)size};
    }
    return size > 0 && size <= WORD;
}

static bool add_number(struct walk *walk, Dwarf_Die *type, uint64_t offset)
{
    uint64_t size = size_of(type);
    uint64_t encoding = die_number(type, DW_AT_encoding, 0);
    if (encoding == DW_ATE_complex_float)
        return add_part(walk, ABI_FLOAT, offset, size / 2) &&
               add_part(walk, ABI_FLOAT, offset + size / 2, size / 2);
    return add_part(walk, encoding == DW_ATE_float ? ABI_FLOAT : ABI_INTEGER, offset, size);
}

static bool add_type_of(struct walk *walk, Dwarf_Die *die, uint64_t offset, unsigned depth);

static bool add_array(struct walk *walk, Dwarf_Die *array, uint64_t offset, unsigned depth)
{
    Dwarf_Die range = die_first_child(array);
    uint64_t count = range.addr ? die_number(&range, DW_AT_count, 0) : 0;
    walk->layout.needs_memory |= count > 1 && !walk->empty_arrays;
    walk->empty_arrays += count == 0;
    bool is_known = add_type_of(walk, array, offset, depth);
    walk->empty_arrays -= count == 0;
    return is_known;
}

static bool add_type_of(struct walk *walk, Dwarf_Die *die, uint64_t offset, unsigned depth)
{
    Dwarf_Die type;
    if (++walk->steps > MOST_STEPS || ++depth > DIE_DEEPEST_NESTING || !type_of(die, &type))
        return false;
    switch (dwarf_tag(&type)) {
    case DW_TAG_base_type:
        return add_number(walk, &type, offset);
    case DW_TAG_pointer_type:
    case DW_TAG_subroutine_type:
        return add_part(walk, ABI_INTEGER, offset, WORD);
    case DW_TAG_array_type:
        return add_array(walk, &type, offset, depth);
    case DW_TAG_structure_type:
        FOR_EACH_CHILD (member, &type) {
            uint64_t at = die_number(&member, DW_AT_data_member_location, 0);
            if (!add_type_of(walk, &member, offset + at, depth))
                return false;
        }
        return true;
    default:
        return false;
    }
}

struct go_layout go_layout_of(struct arena *arena, Dwarf_Die *variable)
{
    enum {
        ATTRIBUTE_KIND = 0x2900, /* reflect.Kind */
        KIND_STRING = 24
    };
    Dwarf_Die type;
    if (!type_of(variable, &type))
        return (struct go_layout){.alignment = 1};
    struct walk walk = {
        .arena = arena,
        .layout = {.size = size_of(&type),
                   .alignment = 1,
                   .is_string = die_number(&type, ATTRIBUTE_KIND, 0) == KIND_STRING}};
    bool is_known = walk.layout.size <= LARGEST_TYPE && add_type_of(&walk, variable, 0, 0);
    walk.layout.is_known = is_known;
    return walk.layout;
}
