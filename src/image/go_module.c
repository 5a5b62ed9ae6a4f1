#include "image/go_module.h"

#include <string.h>

#include "arch/arch.h"

/* The first words of the runtime's moduledata. A slice is an address, a length and a capacity. */
enum {
    WORD_HEADER = 0,
    WORD_NAMES = 1,
    WORD_VALUES = 10,
    WORD_FUNCTIONS = 13,
    WORD_INDEX = 16,
    WORD_END = 21,
    WORD_TEXT = 22,
    WORDS_NEEDED,
};

enum {
    HEADER_SIZE = 72,
    LONGEST_PADDED_HEADER = 256,
};

static struct bytes bytes_at(const struct elf_file *file, uint64_t address, uint64_t size)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(file->elf, section), &header);) {
        if ((header.sh_flags & SHF_ALLOC) && header.sh_type == SHT_PROGBITS &&
            address - header.sh_addr < header.sh_size)
            return reader_bytes(&(struct reader){.bytes = elf_file_section_contents(file, &header),
                                                 .position = address - header.sh_addr},
                                size);
    }
    return (struct bytes){0};
}

/* Some linkers leave a position-independent file's pointers at 0. */
static void relocate(const struct elf_file *file, uint64_t address, uint64_t *words, size_t count)
{
    const struct arch *arch = arch_for_machine(file->header.e_machine);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         arch && gelf_getshdr(section = elf_nextscn(file->elf, section), &header);) {
        Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;
        GElf_Rela entry;
        for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
            uint64_t index = (entry.r_offset - address) / sizeof *words;
            if (index < count && GELF_R_TYPE(entry.r_info) == arch->relocations.relative)
                words[index] = (uint64_t)entry.r_addend;
        }
    }
}

static bool read_module(const struct elf_file *file, const uint64_t *words,
                        struct go_module *module)
{
    uint64_t header_size = words[WORD_NAMES] - words[WORD_HEADER];
    if (header_size < HEADER_SIZE || header_size > LONGEST_PADDED_HEADER ||
        words[WORD_INDEX] != words[WORD_FUNCTIONS] ||
        words[WORD_NAMES + 1] != words[WORD_NAMES + 2] ||
        words[WORD_FUNCTIONS] <= words[WORD_NAMES])
        return false;
    *module = (struct go_module){
        .header = bytes_at(file, words[WORD_HEADER], HEADER_SIZE),
        .names = bytes_at(file, words[WORD_NAMES], words[WORD_NAMES + 1]),
        .values = bytes_at(file, words[WORD_VALUES], words[WORD_VALUES + 1]),
        .functions = bytes_at(file, words[WORD_FUNCTIONS], words[WORD_FUNCTIONS + 1]),
        .text = words[WORD_TEXT],
        .end = words[WORD_END],
    };
    return module->header.size && module->names.size && module->values.size &&
           module->functions.size;
}

bool go_module_find(const struct elf_file *file, struct go_module *module)
{
    /* It has a section of its own from Go 1.26. */
    GElf_Shdr header;
    if (!elf_find_section(file->elf, ".go.module", &header) &&
        !elf_find_section(file->elf, ".noptrdata", &header))
        return false;
    struct bytes contents = elf_file_section_contents(file, &header);
    size_t count = contents.size / sizeof(uint64_t);
    if (count < WORDS_NEEDED)
        return false;
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t *words = arena_copy(&arena, contents.data, contents.size);
    relocate(file, header.sh_addr, words, count);
    for (size_t i = 0; i + WORDS_NEEDED <= count; i++) {
        if (read_module(file, words + i, module))
            return true;
    }
    return false;
}
