#include "image/relocations.h"

#include <unistd.h>

/* A zeroed struct is before the first. */
struct cursor {
    Elf_Scn *section;
    Elf_Data *data;
    int next;
    GElf_Rela entry;
};

static bool next_relocation(Elf *elf, struct cursor *cursor)
{
    while (!gelf_getrela(cursor->data, cursor->next++, &cursor->entry)) {
        GElf_Shdr header;
        cursor->section = elf_nextscn(elf, cursor->section);
        if (!gelf_getshdr(cursor->section, &header))
            return false;
        bool is_dynamic = header.sh_type == SHT_RELA && (header.sh_flags & SHF_ALLOC);
        cursor->data = is_dynamic ? elf_getdata(cursor->section, NULL) : NULL;
        cursor->next = 0;
    }
    return true;
}

static bool is_alias(const struct symbol_table *table, size_t index, const Elf64_Sym *of)
{
    return of && index < table->count && table->entries[index].st_shndx == of->st_shndx &&
           table->entries[index].st_value == of->st_value &&
           table->entries[index].st_size == of->st_size;
}

bool image_got_slot(const struct image *image, const char *name, uint64_t *slot)
{
    struct symbol_table table;
    if (!symbol_table_open(&table, image->file.elf, SHT_DYNSYM))
        return false;
    const Elf64_Sym *defined = NULL;
    for (size_t i = 0; i < table.count && !defined; i++) {
        if (symbol_name_is(symbol_table_defined(&table, i), name))
            defined = &table.entries[i];
    }
    bool found = false;
    for (struct cursor cursor = {0}; next_relocation(table.elf, &cursor);) {
        size_t index = GELF_R_SYM(cursor.entry.r_info);
        bool is_own = symbol_name_is(symbol_table_name(&table, index), name);
        if (GELF_R_TYPE(cursor.entry.r_info) != image->arch->relocations.got_slot ||
            !(is_own || is_alias(&table, index, defined)))
            continue;
        *slot = cursor.entry.r_offset;
        found = true;
        if (is_own)
            break;
    }
    return found;
}

static bool find_relocation(Elf *elf, uint64_t address, GElf_Rela *entry)
{
    for (struct cursor cursor = {0}; next_relocation(elf, &cursor);) {
        *entry = cursor.entry;
        if (entry->r_offset == address)
            return true;
    }
    return false;
}

const char *image_slot_name(const struct image *image, uint64_t slot)
{
    GElf_Rela entry;
    struct symbol_table table;
    return find_relocation(image->file.elf, slot, &entry) &&
                   symbol_table_open(&table, image->file.elf, SHT_DYNSYM)
               ? symbol_table_name(&table, GELF_R_SYM(entry.r_info))
               : NULL;
}

static bool find_constant(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        bool is_constant = segment.p_type == PT_GNU_RELRO ||
                           (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W));
        if (is_constant && address - segment.p_vaddr < segment.p_filesz) {
            *offset = address - segment.p_vaddr + segment.p_offset;
            return true;
        }
    }
    return false;
}

static bool relocated_value(const struct image *image, const GElf_Rela *entry, uint64_t *pointer)
{
    unsigned type = GELF_R_TYPE(entry->r_info);
    size_t index = GELF_R_SYM(entry->r_info);
    *pointer = (uint64_t)entry->r_addend;
    if (type == image->arch->relocations.relative)
        return true;
    struct symbol_table table;
    if ((type != image->arch->relocations.got_slot && type != image->arch->relocations.jump_slot &&
         type != image->arch->relocations.absolute) ||
        !symbol_table_open(&table, image->file.elf, SHT_DYNSYM) || index >= table.count ||
        !symbol_table_defined(&table, index) ||
        ELF64_ST_TYPE(table.entries[index].st_info) != STT_FUNC)
        return false;
    *pointer += table.entries[index].st_value;
    return true;
}

bool image_constant_pointer(const struct image *image, uint64_t address, uint64_t *pointer)
{
    uint64_t offset;
    bool is_constant = find_constant(&image->file, address, &offset);
    GElf_Rela entry;
    if (find_relocation(image->file.elf, address, &entry))
        return (is_constant || GELF_R_TYPE(entry.r_info) == image->arch->relocations.jump_slot) &&
               relocated_value(image, &entry, pointer);
    /* Without a relocation, only code is sure: libc fills some of its RELRO data itself. */
    return is_constant &&
           pread(image->file.fd, pointer, sizeof *pointer, (off_t)offset) == sizeof *pointer &&
           image_code_section(image, *pointer);
}
