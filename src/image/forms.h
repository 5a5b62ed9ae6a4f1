/* The encodings of DWARF attributes. libdw reads them too, but from one thread only, and it hashes
 * and keeps every abbreviation that it passes, which costs more than the search that this serves.
 */
#pragma once

#include <dwarf.h>
#include <endian.h>
#include <string.h>

#include "image/unit_table.h"

enum {
    FORM_SIZE_VARIES = 0xfe,
    FORM_SIZE_UNKNOWN = 0xff
};

/* What a value leads to. */
enum form_kind {
    FORM_OTHER,
    FORM_TEXT,
    FORM_STRING,
    FORM_LINE_STRING,
    FORM_SHARED_STRING,
    FORM_STRING_INDEX,
    FORM_LOCAL_ENTRY,
    FORM_SECTION_ENTRY,
    FORM_SHARED_ENTRY,
    FORM_ADDRESS_INDEX,
};

uint8_t form_size(const struct unit_extent *unit, uint64_t form);
enum form_kind form_kind(uint64_t form);
uint64_t form_read_varying(struct reader *reader, uint64_t form);

/* Passes one value, whose form_size is `size`. Text gives its offset, and a block 0. */
static inline uint64_t form_read(struct reader *reader, uint64_t form, uint8_t size)
{
    uint32_t word;
    if (size == sizeof word && reader->position + sizeof word <= reader->bytes.size) {
        memcpy(&word, reader->bytes.data + reader->position, sizeof word);
        reader->position += sizeof word;
        return le32toh(word);
    }
    return size <= sizeof(uint64_t) ? reader_number(reader, size) : form_read_varying(reader, form);
}

/* Passes a unit, line table or the like, which starts with its length. The result reads the rest
 * of it, at the same positions. */
struct reader dwarf_contribution(struct reader *reader, uint8_t *offset_size);
