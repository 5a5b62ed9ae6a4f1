#include "resolve/location_list.h"

#include <dwarf.h>
#include <string.h>

#include "base/reader.h"
#include "image/elf_file.h"

static bool is_list(Dwarf_Attribute *attribute)
{
    unsigned form = dwarf_whatform(attribute);
    return form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4 ||
           form == DW_FORM_data8;
}

struct list_format {
    struct bytes section;
    Dwarf_Half version;
    uint8_t offset_size;
    bool is_split;
};

static struct list_format format_of(Dwarf_Attribute *attribute)
{
    struct list_format format = {0};
    Dwarf_Die unit;
    if (!dwarf_cu_die(attribute->cu, &unit, &format.version, NULL, NULL, &format.offset_size, NULL,
                      NULL))
        return format;
    Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(attribute->cu));
    bool is_new = format.version >= 5;
    format.section = elf_section_bytes(elf, is_new ? ".debug_loclists" : ".debug_loc");
    format.is_split = !format.section.size;
    if (format.is_split)
        format.section = elf_section_bytes(elf, is_new ? ".debug_loclists.dwo" : ".debug_loc.dwo");
    return format;
}

static size_t header_size(struct list_format format)
{
    return format.offset_size == 4 ? 12 : 20;
}

/* dwarf_formudata would add a base to the offset in a split unit. */
static struct reader open_at(Dwarf_Attribute *offset)
{
    struct list_format format = format_of(offset);
    struct reader number = {.bytes = {offset->valp, format.offset_size}};
    return (struct reader){format.section, reader_number(&number, format.offset_size), false};
}

/* A start and an end view for each entry of the list. libdw has no call for them. Without any,
 * the reader is empty and gives 0 for all. */
static struct reader open_views(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(die, DW_AT_GNU_locviews, &attribute))
        return (struct reader){0};
    struct reader views = open_at(&attribute);
    struct list_format format = format_of(&attribute);
    /* In a .dwo file of DWARF 5, gcc counts from the end of the section's header. */
    views.position += format.is_split && format.version >= 5 ? header_size(format) : 0;
    return views;
}

static struct reader open_list(Dwarf_Attribute *attribute, struct list_format format)
{
    Dwarf_Word index;
    if (dwarf_whatform(attribute) != DW_FORM_loclistx || !format.is_split ||
        dwarf_formudata(attribute, &index) != 0)
        return dwarf_whatform(attribute) == DW_FORM_loclistx ? (struct reader){0}
                                                             : open_at(attribute);
    struct reader list = {format.section, header_size(format) + index * format.offset_size, false};
    list.position = header_size(format) + reader_number(&list, format.offset_size);
    return list;
}

/* Returns whether the entry only set a base address, and has no expression. */
static bool skip_range(struct reader *list, struct list_format format)
{
    if (format.version < 5 && !format.is_split) {
        bool sets_base = reader_number(list, 8) == UINT64_MAX;
        reader_number(list, 8);
        return sets_base;
    }
    uint8_t kind = reader_byte(list);
    if (kind >= DW_LLE_base_address)
        reader_number(list, 8);
    else if (kind != DW_LLE_default_location)
        reader_uleb128(list);
    if (kind == DW_LLE_base_address || kind == DW_LLE_base_addressx)
        return true;
    if (kind == DW_LLE_start_end || (format.version < 5 && kind == DW_LLE_startx_length))
        reader_number(list, kind == DW_LLE_start_end ? 8 : 4);
    else if (kind != DW_LLE_default_location)
        reader_uleb128(list);
    return false;
}

/* libdw 0.188 cannot parse DW_OP_GNU_uninit, and then does not say where the next entry is.
 * Returns that, or -1, and why this entry gives no value. */
static ptrdiff_t skip_entry(Dwarf_Attribute *attribute, ptrdiff_t offset, enum value_status *status)
{
    struct list_format format = format_of(attribute);
    struct reader list = offset ? (struct reader){format.section, (size_t)offset, false}
                                : open_list(attribute, format);
    while (skip_range(&list, format) && !list.overrun)
        continue;
    struct bytes code =
        reader_bytes(&list, format.version < 5 ? reader_number(&list, 2) : reader_uleb128(&list));
    bool is_uninitialized = code.size && memchr(code.data, DW_OP_GNU_uninit, code.size);
    *status = is_uninitialized ? STATUS_NOT_STORED_YET : STATUS_UNSUPPORTED_LOCATION;
    return list.overrun ? -1 : (ptrdiff_t)list.position;
}

static enum value_status select_from_list(Dwarf_Die *die, struct code_point point,
                                          struct dwarf_expression *expression)
{
    struct reader views = open_views(die);
    Dwarf_Addr base = 0;
    struct dwarf_expression fallback = *expression;
    enum value_status fallback_status = STATUS_OPTIMIZED_OUT;
    for (ptrdiff_t offset = 0, next;; offset = next) {
        enum value_status status = STATUS_OK;
        Dwarf_Addr start = UINT64_MAX;
        Dwarf_Addr end = 0;
        next = dwarf_getlocations(&expression->attribute, offset, &base, &start, &end,
                                  &expression->ops, &expression->count);
        /* It has set the range if only the expression was the trouble. */
        if (next < 0 && start <= end)
            next = skip_entry(&expression->attribute, offset, &status);
        if (next < 0)
            return STATUS_DAMAGED_DWARF;
        if (next == 0) {
            *expression = fallback;
            return fallback_status;
        }
        expression->start_view = (unsigned)reader_uleb128(&views);
        uint64_t end_view = reader_uleb128(&views);
        /* libdw gives a default location every address, but it holds only where no other does. */
        if (start == 0 && end == UINT64_MAX) {
            fallback = *expression;
            fallback_status = status;
            continue;
        }
        bool ended = end < point.address || (end == point.address && end_view <= point.view);
        /* Entries at one address are in order, so the first that has not ended is the earliest. */
        if (start <= point.address && !ended) {
            if (point.is_strict && start == point.address && expression->start_view > point.view)
                return STATUS_OPTIMIZED_OUT;
            expression->starts_here = start == point.address;
            return status;
        }
    }
}

enum value_status location_list_select(Dwarf_Die *die, unsigned attribute, struct code_point point,
                                       struct dwarf_expression *expression)
{
    *expression = (struct dwarf_expression){0};
    if (!dwarf_attr(die, attribute, &expression->attribute))
        return STATUS_OPTIMIZED_OUT;
    expression->from_list = is_list(&expression->attribute);
    /* Go keeps to the form of DWARF 3, which libdw refuses. A short length is written alike. */
    if (expression->attribute.form == DW_FORM_block1 && *expression->attribute.valp <= INT8_MAX)
        expression->attribute.form = DW_FORM_exprloc;

    enum value_status status = STATUS_OK;
    if (expression->from_list)
        status = select_from_list(die, point, expression);
    else if (dwarf_getlocation(&expression->attribute, &expression->ops, &expression->count) != 0)
        status = STATUS_UNSUPPORTED_LOCATION;
    return status == STATUS_OK && expression->count == 0 ? STATUS_OPTIMIZED_OUT : status;
}
