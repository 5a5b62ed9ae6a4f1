#include "image/source_digest.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"
#include "image/elf_file.h"

enum {
    DIGEST_SIZE = 16
};

struct header {
    struct reader reader;
    size_t offset_size;
};

/* An unknown form has an unknown size, so nothing after it can be read. */
static struct bytes read_field(struct header *header, uint64_t form)
{
    struct reader *reader = &header->reader;
    switch (form) {
    case DW_FORM_string:
        while (reader_byte(reader))
            continue;
        return (struct bytes){0};
    case DW_FORM_udata:
    case DW_FORM_strx:
        reader_uleb128(reader);
        return (struct bytes){0};
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        return reader_bytes(reader, header->offset_size);
    case DW_FORM_data1:
        return reader_bytes(reader, 1);
    case DW_FORM_data2:
        return reader_bytes(reader, 2);
    case DW_FORM_data16:
        return reader_bytes(reader, DIGEST_SIZE);
    default:
        reader->overrun = true;
        return (struct bytes){0};
    }
}

/* Reads the list of folders or of files, and gives the digest in the entry `wanted`. */
static struct bytes read_list(struct header *header, uint64_t wanted)
{
    struct reader *reader = &header->reader;
    unsigned field_count = reader_byte(reader);
    const struct reader formats = *reader;
    for (unsigned i = 0; i < 2 * field_count; i++)
        reader_uleb128(reader);

    uint64_t count = reader_uleb128(reader);
    for (uint64_t entry = 0; entry < count && field_count && !reader->overrun; entry++) {
        struct reader format = formats;
        for (unsigned i = 0; i < field_count; i++) {
            uint64_t content = reader_uleb128(&format);
            struct bytes field = read_field(header, reader_uleb128(&format));
            if (entry == wanted && content == DW_LNCT_MD5 && field.size == DIGEST_SIZE &&
                !reader->overrun)
                return field;
        }
    }
    return (struct bytes){0};
}

/* DWARF 5, section 6.2.4. */
static struct bytes digest_in_table(struct bytes section, uint64_t offset, size_t file_index)
{
    struct header header = {.reader = {.bytes = section, .position = offset}, .offset_size = 4};
    struct reader *reader = &header.reader;
    if (reader_number(reader, 4) == UINT32_MAX) {
        header.offset_size = 8;
        reader_number(reader, 8);
    }
    if (reader_number(reader, 2) != 5)
        return (struct bytes){0};
    /* Two sizes, the header's length, and five parameters of the line program. */
    reader_bytes(reader, 2 + header.offset_size + 5);
    size_t opcode_base = reader_byte(reader);
    reader_bytes(reader, opcode_base - 1);
    read_list(&header, UINT64_MAX);
    return read_list(&header, file_index);
}

/* A split unit's line table stays in the program, with its skeleton. */
static Dwarf_Die unit_with_table(Dwarf *dwarf, Dwarf_Die *unit)
{
    uint8_t type = 0;
    uint64_t id = 0;
    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, &id, NULL, NULL) != 0 ||
        type != DW_UT_split_compile)
        return *unit;
    Dwarf_Die skeleton;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, &type, &skeleton, NULL) == 0;) {
        uint64_t other_id = 0;
        dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &other_id, NULL, NULL);
        if (type == DW_UT_skeleton && other_id == id)
            return skeleton;
    }
    return *unit;
}

struct bytes source_digest(Dwarf *dwarf, Dwarf_Die *unit, const char *path_in_dwarf)
{
    static const uint8_t unset[DIGEST_SIZE] = {0};
    Dwarf_Die owner = unit_with_table(dwarf, unit);
    Dwarf_Files *files;
    size_t count;
    if (dwarf_getsrcfiles(&owner, &files, &count) != 0)
        return (struct bytes){0};
    struct bytes section =
        elf_section_bytes(dwarf_getelf(dwarf_cu_getdwarf(owner.cu)), ".debug_line");
    for (size_t i = 0; i < count; i++) {
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        if (!name || strcmp(name, path_in_dwarf) != 0)
            continue;
        struct bytes digest =
            digest_in_table(section, die_number(&owner, DW_AT_stmt_list, UINT64_MAX), i);
        if (digest.size && memcmp(digest.data, unset, DIGEST_SIZE) != 0)
            return digest;
    }
    return (struct bytes){0};
}
