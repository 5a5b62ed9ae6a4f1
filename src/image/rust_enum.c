#include "image/rust_enum.h"

#include <dwarf.h>

#include "image/die.h"
#include "image/dwarf_tagged.h"

void rust_enum_read(struct image *image, Dwarf_Die *part, struct type *type)
{
    struct variants *variants = arena_alloc(&image->arena, sizeof *variants);
    Dwarf_Die tag;
    type->variants = variants;
    if (die_reference(part, DW_AT_discr, &tag))
        variants->is_unknown = !dwarf_member_from(image, &tag, &variants->tag) ||
                               variants->tag.type->size > sizeof(uint64_t);
    FOR_EACH_CHILD (variant, part) {
        Dwarf_Die fields = die_first_child(&variant);
        struct member member;
        if (dwarf_tag(&variant) != DW_TAG_variant)
            continue;
        if (!fields.addr || !dwarf_member_from(image, &fields, &member) || !member.name ||
            dwarf_hasattr(&variant, DW_AT_discr_list)) {
            variants->is_unknown = true;
            continue;
        }
        member.is_tagged = variants->tag.type && dwarf_hasattr(&variant, DW_AT_discr_value);
        if (member.is_tagged)
            member.tag = die_number(&variant, DW_AT_discr_value, 0);
        type_add_member(&image->arena, type, member);
    }
}
