#include "image/symbol_table.h"

#include <gelf.h>
#include <string.h>

#include "base/text.h"

static Elf_Scn *section_of_type(Elf *elf, unsigned type, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section))) {
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    }
    return section;
}

bool symbol_table_open(struct symbol_table *table, Elf *elf, unsigned section_type)
{
    GElf_Shdr header = {0};
    Elf_Scn *section = section_of_type(elf, section_type, &header);
    Elf_Data *entries = elf_getdata(section, NULL);
    Elf_Data *names = entries ? elf_getdata(elf_getscn(elf, header.sh_link), NULL) : NULL;
    if (!names || !names->d_buf || !entries->d_buf || entries->d_type != ELF_T_SYM ||
        elf_strptr(elf, header.sh_link, 0) == NULL)
        return false;
    const char *last_end = memrchr(names->d_buf, '\0', names->d_size);
    *table = (struct symbol_table){
        .elf = elf,
        .entries = entries->d_buf,
        .count = entries->d_size / sizeof(Elf64_Sym),
        .names = {names->d_buf, last_end ? (size_t)(last_end - (char *)names->d_buf) + 1 : 0},
    };
    if (section_type == SHT_DYNSYM) {
        table->version_indexes = elf_getdata(section_of_type(elf, SHT_GNU_versym, &header), NULL);
        table->version_definitions =
            elf_getdata(section_of_type(elf, SHT_GNU_verdef, &header), NULL);
    }
    return true;
}

bool symbol_table_is_damaged(Elf *elf, unsigned section_type)
{
    GElf_Shdr header;
    struct symbol_table table;
    if (!symbol_table_open(&table, elf, section_type))
        return section_of_type(elf, section_type, &header) != NULL;
    for (size_t i = 0; i < table.count; i++) {
        if (table.entries[i].st_name >= table.names.size)
            return true;
    }
    return false;
}

static const char *text_at(const struct symbol_table *table, size_t offset)
{
    return offset < table->names.size ? (const char *)table->names.data + offset : NULL;
}

const char *symbol_table_name(const struct symbol_table *table, size_t index)
{
    return index < table->count ? text_at(table, table->entries[index].st_name) : NULL;
}

const char *symbol_table_defined(const struct symbol_table *table, size_t index)
{
    return table->entries[index].st_shndx == SHN_UNDEF ? NULL : symbol_table_name(table, index);
}

const char *symbol_table_version(const struct symbol_table *table, size_t index, bool *is_default)
{
    enum {
        HIDDEN = 0x8000
    };
    GElf_Versym wanted;
    if (!table->version_indexes || !gelf_getversym(table->version_indexes, (int)index, &wanted))
        return NULL;
    GElf_Verdef version;
    GElf_Verdaux name;
    for (uint64_t at = 0;
         at <= INT32_MAX && gelf_getverdef(table->version_definitions, (int)at, &version);
         at += version.vd_next) {
        /* The base "version" is the file's own name. */
        if (version.vd_ndx == (wanted & ~HIDDEN) && !(version.vd_flags & VER_FLG_BASE) &&
            gelf_getverdaux(table->version_definitions, (int)(at + version.vd_aux), &name)) {
            *is_default = !(wanted & HIDDEN);
            return text_at(table, name.vda_name);
        }
        if (version.vd_next == 0)
            break;
    }
    return NULL;
}

const char *symbol_table_variable_at(const struct symbol_table *table, uint64_t address,
                                     uint64_t *offset)
{
    for (size_t i = 0; i < table->count; i++) {
        const Elf64_Sym *entry = &table->entries[i];
        if (ELF64_ST_TYPE(entry->st_info) == STT_OBJECT && entry->st_shndx != SHN_UNDEF &&
            address - entry->st_value < entry->st_size) {
            *offset = address - entry->st_value;
            return symbol_table_name(table, i);
        }
    }
    return NULL;
}

bool symbol_name_is(const char *written, const char *name)
{
    if (!written || written[0] != name[0] || !text_starts_with(written, name))
        return false;
    char next = written[strlen(name)];
    return next == '\0' || next == '@';
}
