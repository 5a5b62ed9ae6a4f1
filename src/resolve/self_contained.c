#include "resolve/self_contained.h"

#include "base/text.h"

bool instruction_switches_stack(const struct arch *arch, const struct instruction *instruction)
{
    for (size_t i = 0; i < ARRAY_LENGTH(instruction->moves); i++) {
        const struct move *move = &instruction->moves[i];
        bool is_own = move->base == arch->stack_pointer || move->base == arch->frame_pointer;
        if (move->value == arch->stack_pointer &&
            (move->kind == MOVE_LOAD || (move->kind == MOVE_COPY && !is_own)))
            return true;
    }
    return false;
}

static bool is_part_of_libc(const char *name)
{
    static const char *const prefixes[] = {"libc.so",  "libm.so",  "libpthread.so", "libdl.so",
                                           "librt.so", "ld-linux", "ld64.so"};
    for (size_t i = 0; name && i < ARRAY_LENGTH(prefixes); i++) {
        if (text_starts_with(name, prefixes[i]))
            return true;
    }
    return false;
}

static bool uses_other_libraries(Elf *elf)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_find_section(elf, ".dynamic", &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        if (entry.d_tag == DT_NEEDED &&
            !is_part_of_libc(elf_strptr(elf, header.sh_link, entry.d_un.d_val)))
            return true;
    }
    struct symbol_table table;
    if (!symbol_table_open(&table, elf, SHT_DYNSYM))
        return false;
    for (size_t i = 0; i < table.count; i++) {
        const char *name = symbol_table_name(&table, i);
        if (symbol_name_is(name, "dlopen") || symbol_name_is(name, "dlmopen"))
            return true;
    }
    return false;
}

/* Not function by function: such code is assembly, which need have neither a size nor a name. */
static bool section_switches_stack(const struct image *image, const GElf_Shdr *header)
{
    const struct arch *arch = image->arch;
    struct bytes code = elf_file_section_contents(&image->file, header);
    for (size_t at = 0; at < code.size;) {
        struct instruction instruction;
        if (!arch->decode((struct bytes){code.data + at, code.size - at}, header->sh_addr + at,
                          &instruction))
            at += LARGER(arch->instruction_alignment, 1U);
        else if (instruction_switches_stack(arch, &instruction))
            return true;
        else
            at += instruction.length;
    }
    return false;
}

const char *file_unseen_hazard(const struct image *image, bool is_library)
{
    Elf *elf = image->file.elf;
    if (is_library)
        return "the program that uses this library may throw an exception through it";
    if (uses_other_libraries(elf))
        return "one of the program's libraries may throw an exception or switch stacks";
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
            section_switches_stack(image, &header))
            return "the program has code that may switch stacks";
    }
    return NULL;
}
