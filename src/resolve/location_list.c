#include "resolve/location_list.h"

#include <dwarf.h>

#include "base/reader.h"
#include "image/die.h"
#include "image/elf_file.h"

static bool is_list(Dwarf_Attribute *attribute)
{
    unsigned form = dwarf_whatform(attribute);
    return form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4 ||
           form == DW_FORM_data8;
}

/* A start and an end view for each entry of the list. libdw has no call for them. Without any,
 * the reader is empty and gives 0 for all. */
static struct reader open_views(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    Dwarf_Half version;
    uint8_t offset_size;
    if (!dwarf_attr(die, DW_AT_GNU_locviews, &attribute) ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, &offset_size, NULL, NULL))
        return (struct reader){0};

    Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(attribute.cu));
    struct bytes section = elf_section_bytes(elf, version >= 5 ? ".debug_loclists" : ".debug_loc");
    if (!section.size)
        section = elf_section_bytes(elf, version >= 5 ? ".debug_loclists.dwo" : ".debug_loc.dwo");
    /* dwarf_formudata would add a base to the offset in a split unit. */
    struct reader offset = {.bytes = {attribute.valp, offset_size}};
    return (struct reader){.bytes = section, .position = reader_number(&offset, offset_size)};
}

static enum value_status select_from_list(Dwarf_Die *die, struct code_point point,
                                          struct dwarf_expression *expression)
{
    struct reader views = open_views(die);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    ptrdiff_t next = 0;
    while ((next = dwarf_getlocations(&expression->attribute, next, &base, &start, &end,
                                      &expression->ops, &expression->count)) > 0) {
        expression->start_view = (unsigned)reader_uleb128(&views);
        uint64_t end_view = reader_uleb128(&views);
        bool ended = end < point.address || (end == point.address && end_view <= point.view);
        /* Entries at one address are in order, so the first that has not ended is the earliest. */
        if (start <= point.address && !ended) {
            expression->starts_here = start == point.address;
            return STATUS_OK;
        }
    }
    if (next == 0)
        return STATUS_OPTIMIZED_OUT;

    /* Some entry has an operation that libdw cannot parse. This call parses only the one that
     * matches, but knows no views, so it is safe only well inside a range. */
    Dwarf_Op *before;
    size_t before_count;
    if (dwarf_getlocation_addr(&expression->attribute, point.address, &expression->ops,
                               &expression->count, 1) == 1 &&
        dwarf_getlocation_addr(&expression->attribute, point.address - 1, &before, &before_count,
                               1) == 1 &&
        before == expression->ops)
        return STATUS_OK;
    return STATUS_UNSUPPORTED_LOCATION;
}

enum value_status location_list_select(Dwarf_Die *die, unsigned attribute, struct code_point point,
                                       struct dwarf_expression *expression)
{
    *expression = (struct dwarf_expression){0};
    if (!dwarf_attr(die, attribute, &expression->attribute))
        return STATUS_OPTIMIZED_OUT;
    expression->from_list = is_list(&expression->attribute);

    enum value_status status = STATUS_OK;
    if (expression->from_list)
        status = select_from_list(die, point, expression);
    else if (dwarf_getlocation(&expression->attribute, &expression->ops, &expression->count) != 0)
        status = STATUS_UNSUPPORTED_LOCATION;
    return status == STATUS_OK && expression->count == 0 ? STATUS_OPTIMIZED_OUT : status;
}
