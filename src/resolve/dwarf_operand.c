#include "resolve/dwarf_operand.h"

#include <dwarf.h>

#include "base/reader.h"
#include "image/die.h"

bool dwarf_operand_type(Dwarf_Attribute *attribute, const Dwarf_Op *op,
                        enum dwarf_number_kind *kind, unsigned *bits)
{
    Dwarf_Die die;
    uint64_t size =
        dwarf_getlocation_die(attribute, op, &die) == 0 ? die_number(&die, DW_AT_byte_size, 0) : 0;
    if (size == 0 || size > sizeof(uint64_t))
        return false;
    *bits = 8 * (unsigned)size;
    switch (die_number(&die, DW_AT_encoding, 0)) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        *kind = NUMBER_SIGNED;
        return true;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_boolean:
        *kind = NUMBER_UNSIGNED;
        return true;
    case DW_ATE_float:
        *kind = NUMBER_FLOAT;
        return true;
    default:
        return false;
    }
}

const struct fetch *dwarf_operand_constant(struct arena *arena, Dwarf_Attribute *attribute,
                                           const Dwarf_Op *op)
{
    Dwarf_Attribute constant;
    Dwarf_Word number;
    Dwarf_Block block;
    if (dwarf_getlocation_attr(attribute, op, &constant) != 0)
        return fetch_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    if (dwarf_formudata(&constant, &number) == 0)
        return fetch_constant(arena, number);
    if (dwarf_formblock(&constant, &block) != 0 || block.length > sizeof number)
        return fetch_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    struct reader reader = {.bytes = {block.data, block.length}};
    return fetch_constant(arena, reader_number(&reader, block.length));
}
