#include "image/extents.h"

#include <dwarf.h>
#include <string.h>

enum {
    FORMAT_MASK = 0x0f
};

/* Sets `overrun` on a format that no compiler uses for addresses. */
static uint64_t read_encoded(struct reader *reader, uint8_t encoding)
{
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return reader_number(reader, 8);
    case DW_EH_PE_udata4:
        return reader_number(reader, 4);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)reader_number(reader, 4);
    default:
        reader->overrun = true;
        return 0;
    }
}

/* How the entries under `cie` write their addresses; DW_EH_PE_omit if they are of no use. */
static uint8_t address_encoding(const Dwarf_CIE *cie)
{
    /* The entry of a signal trampoline starts a byte early, perhaps inside an instruction. */
    if (strchr(cie->augmentation, 'S'))
        return DW_EH_PE_omit;
    struct reader reader = {.bytes = {cie->augmentation_data, cie->augmentation_data_size}};
    for (const char *letter = cie->augmentation; *letter; letter++) {
        uint8_t encoding = *letter == 'z' ? 0 : reader_byte(&reader);
        if (reader.overrun || !strchr("zPLR", *letter))
            return DW_EH_PE_omit;
        if (*letter == 'R')
            return encoding;
        if (*letter == 'P')
            read_encoded(&reader, encoding);
    }
    return DW_EH_PE_absptr;
}

static void read_frames(const struct elf_file *file, struct unwound_functions *functions)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_find_section(file->elf, ".eh_frame", &header), NULL);
    const unsigned char *ident = file->header.e_ident;
    struct symbols *list = &functions->list;
    Dwarf_CFI_Entry entry;
    Dwarf_CFI_Entry cie;
    for (Dwarf_Off at = 0, unused; data && !dwarf_next_cfi(ident, data, true, at, &at, &entry);) {
        if (dwarf_cfi_cie_p(&entry) ||
            dwarf_next_cfi(ident, data, true, entry.fde.CIE_pointer, &unused, &cie) != 0 ||
            !dwarf_cfi_cie_p(&cie))
            continue;
        uint8_t encoding = address_encoding(&cie.cie);
        struct reader reader = {.bytes = {entry.fde.start, entry.fde.end - entry.fde.start}};
        struct symbol function = {.name = "", .address = read_encoded(&reader, encoding)};
        function.size = read_encoded(&reader, encoding);
        if ((encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
            function.address += header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf);
        else if (encoding & ~FORMAT_MASK)
            continue;
        if (reader.overrun || function.size == 0 || function.address == 0)
            continue;
        list->items = arena_grow(functions->arena, list->items, list->count, sizeof function);
        list->items[list->count++] = function;
    }
    symbols_sort(list);
    functions->is_read = true;
}

bool image_function_extent(const struct image *image, uint64_t address, uint64_t *start,
                           uint64_t *end)
{
    const struct symbol *function = symbols_containing(&image->symbols, address, NULL);
    if (!function || function->size == 0) {
        if (!image->unwound->is_read)
            read_frames(&image->file, image->unwound);
        function = symbols_containing(&image->unwound->list, address, NULL);
    }
    if (!function)
        return false;
    *start = function->address;
    *end = function->address + function->size;
    return true;
}
