#include "tests/unit/dwarf_file.h"

#include <dwarf.h>

#include "base/buffer.h"
#include "tests/unit/check.h"

static void add_unit(struct buffer *info, struct buffer *abbreviations, struct dwarf_unit unit)
{
    struct {
        uint32_t length;
        uint16_t version;
        uint8_t type;
        uint8_t address_size;
        uint32_t abbreviations;
    } header = {DWARF_UNIT_HEADER_SIZE - sizeof header.length + unit.entries.size, 5, DW_UT_compile,
                8, abbreviations->length};
    buffer_add(info, &header, sizeof header);
    buffer_add(info, unit.entries.data, unit.entries.size);
    buffer_add(abbreviations, unit.abbreviations.data, unit.abbreviations.size);
}

struct headers {
    Elf64_Ehdr file;
    Elf64_Shdr sections[5];
};

static Elf64_Shdr add_section(struct buffer *file, size_t name, const void *bytes, size_t size)
{
    Elf64_Shdr header = {
        .sh_name = name, .sh_type = SHT_PROGBITS, .sh_offset = file->length, .sh_size = size};
    if (size)
        buffer_add(file, bytes, size);
    return header;
}

struct dwarf_file dwarf_file_create(struct arena *arena, const struct dwarf_unit *units,
                                    size_t count, struct bytes strings)
{
    static const char names[][16] = {"", ".shstrtab", ".debug_info", ".debug_abbrev", ".debug_str"};
    CLEANUP(buffer_deinit) struct buffer info = {0};
    CLEANUP(buffer_deinit) struct buffer abbreviations = {0};
    for (size_t i = 0; i < count; i++)
        add_unit(&info, &abbreviations, units[i]);

    struct headers headers = {
        .file = {
            .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
            .e_type = ET_EXEC,
            .e_machine = EM_X86_64,
            .e_version = EV_CURRENT,
            .e_ehsize = sizeof(Elf64_Ehdr),
            .e_shoff = offsetof(struct headers, sections),
            .e_shentsize = sizeof(Elf64_Shdr),
            .e_shnum = ARRAY_LENGTH(headers.sections),
            .e_shstrndx = 1,
        }};
    CLEANUP(buffer_deinit) struct buffer image = {0};
    buffer_repeat(&image, 0, sizeof headers);
    headers.sections[1] = add_section(&image, 1 * sizeof *names, names, sizeof names);
    headers.sections[1].sh_type = SHT_STRTAB;
    headers.sections[2] = add_section(&image, 2 * sizeof *names, info.data, info.length);
    headers.sections[3] =
        add_section(&image, 3 * sizeof *names, abbreviations.data, abbreviations.length);
    headers.sections[4] = add_section(&image, 4 * sizeof *names, strings.data, strings.size);
    memcpy(image.data, &headers, sizeof headers);

    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(arena_copy(arena, image.data, image.length), image.length);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    CHECK(dwarf, "libdw refuses the test's DWARF: %s", dwarf_errmsg(-1));
    return (struct dwarf_file){elf, dwarf};
}

void dwarf_file_destroy(struct dwarf_file *file)
{
    dwarf_end(file->dwarf);
    elf_end(file->elf);
}
