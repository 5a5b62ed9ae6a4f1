#include "image/forms.h"

enum {
    /* These stand for sizes that depend on the unit. */
    ADDRESS = 0xf0,
    OFFSET,
    NOTHING,
    VARIES = FORM_SIZE_VARIES,
};

struct form {
    uint8_t size; /* 0 if there is no such form */
    uint8_t kind;
};

static struct form describe(uint64_t form)
{
    static const struct form standard[] = {
        [DW_FORM_addr] = {ADDRESS, FORM_OTHER},
        [DW_FORM_addrx] = {VARIES, FORM_ADDRESS_INDEX},
        [DW_FORM_addrx1] = {1, FORM_ADDRESS_INDEX},
        [DW_FORM_addrx2] = {2, FORM_ADDRESS_INDEX},
        [DW_FORM_addrx3] = {3, FORM_ADDRESS_INDEX},
        [DW_FORM_addrx4] = {4, FORM_ADDRESS_INDEX},
        [DW_FORM_block] = {VARIES, FORM_OTHER},
        [DW_FORM_block1] = {VARIES, FORM_OTHER},
        [DW_FORM_block2] = {VARIES, FORM_OTHER},
        [DW_FORM_block4] = {VARIES, FORM_OTHER},
        [DW_FORM_data1] = {1, FORM_OTHER},
        [DW_FORM_data2] = {2, FORM_OTHER},
        [DW_FORM_data4] = {4, FORM_OTHER},
        [DW_FORM_data8] = {8, FORM_OTHER},
        [DW_FORM_data16] = {16, FORM_OTHER},
        [DW_FORM_exprloc] = {VARIES, FORM_OTHER},
        [DW_FORM_flag] = {1, FORM_OTHER},
        [DW_FORM_flag_present] = {NOTHING, FORM_OTHER},
        [DW_FORM_implicit_const] = {NOTHING, FORM_OTHER},
        [DW_FORM_indirect] = {VARIES, FORM_OTHER},
        [DW_FORM_line_strp] = {OFFSET, FORM_LINE_STRING},
        [DW_FORM_loclistx] = {VARIES, FORM_OTHER},
        [DW_FORM_ref1] = {1, FORM_LOCAL_ENTRY},
        [DW_FORM_ref2] = {2, FORM_LOCAL_ENTRY},
        [DW_FORM_ref4] = {4, FORM_LOCAL_ENTRY},
        [DW_FORM_ref8] = {8, FORM_LOCAL_ENTRY},
        [DW_FORM_ref_addr] = {OFFSET, FORM_SECTION_ENTRY},
        [DW_FORM_ref_sig8] = {8, FORM_OTHER},
        [DW_FORM_ref_sup4] = {4, FORM_SHARED_ENTRY},
        [DW_FORM_ref_sup8] = {8, FORM_SHARED_ENTRY},
        [DW_FORM_ref_udata] = {VARIES, FORM_LOCAL_ENTRY},
        [DW_FORM_rnglistx] = {VARIES, FORM_OTHER},
        [DW_FORM_sdata] = {VARIES, FORM_OTHER},
        [DW_FORM_sec_offset] = {OFFSET, FORM_OTHER},
        [DW_FORM_string] = {VARIES, FORM_TEXT},
        [DW_FORM_strp] = {OFFSET, FORM_STRING},
        [DW_FORM_strp_sup] = {OFFSET, FORM_SHARED_STRING},
        [DW_FORM_strx] = {VARIES, FORM_STRING_INDEX},
        [DW_FORM_strx1] = {1, FORM_STRING_INDEX},
        [DW_FORM_strx2] = {2, FORM_STRING_INDEX},
        [DW_FORM_strx3] = {3, FORM_STRING_INDEX},
        [DW_FORM_strx4] = {4, FORM_STRING_INDEX},
        [DW_FORM_udata] = {VARIES, FORM_OTHER},
    };
    switch (form) {
    case DW_FORM_GNU_addr_index:
        return standard[DW_FORM_addrx];
    case DW_FORM_GNU_str_index:
        return standard[DW_FORM_strx];
    case DW_FORM_GNU_strp_alt:
        return standard[DW_FORM_strp_sup];
    case DW_FORM_GNU_ref_alt:
        return (struct form){OFFSET, FORM_SHARED_ENTRY};
    default:
        return form < ARRAY_LENGTH(standard) ? standard[form] : (struct form){0};
    }
}

uint8_t form_size(const struct unit_extent *unit, uint64_t form)
{
    uint8_t size = form == DW_FORM_ref_addr && unit->version == 2 ? ADDRESS : describe(form).size;
    return size == ADDRESS   ? unit->address_size
           : size == OFFSET  ? unit->offset_size
           : size == NOTHING ? 0
           : size == 0       ? FORM_SIZE_UNKNOWN
                             : size;
}

enum form_kind form_kind(uint64_t form)
{
    return describe(form).kind;
}

static uint64_t pass_text(struct reader *reader)
{
    size_t start = reader->position;
    while (reader_byte(reader))
        continue;
    return start;
}

uint64_t form_read_varying(struct reader *reader, uint64_t form)
{
    switch (form) {
    case DW_FORM_string:
        return pass_text(reader);
    case DW_FORM_block:
    case DW_FORM_exprloc:
        reader_bytes(reader, reader_uleb128(reader));
        return 0;
    case DW_FORM_block1:
        reader_bytes(reader, reader_byte(reader));
        return 0;
    case DW_FORM_block2:
    case DW_FORM_block4:
        reader_bytes(reader, reader_number(reader, form == DW_FORM_block2 ? 2 : 4));
        return 0;
    case DW_FORM_data16:
        reader_bytes(reader, 16);
        return 0;
    default:
        return reader_uleb128(reader);
    }
}

struct reader dwarf_contribution(struct reader *reader, uint8_t *offset_size)
{
    uint64_t length = reader_number(reader, 4);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    if (*offset_size == 8)
        length = reader_number(reader, 8);
    size_t start = reader->position;
    reader_bytes(reader, length);
    return (struct reader){{reader->bytes.data, reader->position}, start, reader->overrun};
}
