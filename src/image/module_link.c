#include "image/module_link.h"

#include "arch/arch.h"
#include "arch/relocation.h"
#include "base/buffer.h"
#include "base/text.h"
#include "image/symbol_table.h"
#include "image/unpack.h"

enum {
    TOC_POINTER_OFFSET = 0x8000
};

struct linker {
    const struct elf_file *file;
    const struct module_layout *layout;
    bool is_debug_file;
    struct arena arena;
    struct buffer out;
    Elf64_Shdr *sections;
    size_t section_count;
    Elf64_Sym *symbols;
    size_t symbol_count;
    uint64_t toc;
};

static void linker_deinit(struct linker *linker)
{
    buffer_deinit(&linker->out);
    arena_deinit(&linker->arena);
}

static struct error *explain_damage(const struct linker *linker, const char *cause)
{
    return error_hint(error_create(ERROR_FAILED, "%s is damaged: %s", linker->file->path, cause),
                      "build or install it again");
}

static const char *name_of(const struct linker *linker, const Elf64_Shdr *section)
{
    return elf_section_name(linker->file->elf, section);
}

static uint64_t append(struct linker *linker, const void *bytes, size_t size)
{
    buffer_repeat(&linker->out, '\0', -linker->out.length % sizeof(uint64_t));
    size_t offset = linker->out.length;
    if (size)
        buffer_add(&linker->out, bytes, size);
    return offset;
}

/* Stripping keeps the order of the sections, and names may repeat. */
static void place_sections(struct linker *linker)
{
    const struct module_layout *layout = linker->layout;
    bool *is_taken = arena_alloc(&linker->arena, layout->count + 1);
    for (size_t i = 0; i < linker->section_count; i++) {
        Elf64_Shdr *section = &linker->sections[i];
        const char *name = name_of(linker, section);
        section->sh_addr = 0;
        if (!(section->sh_flags & SHF_ALLOC))
            continue;
        size_t at = 0;
        while (at < layout->count && (is_taken[at] || strcmp(layout->sections[at].name, name) != 0))
            at++;
        is_taken[at] = true;
        if (at == layout->count)
            continue;
        const struct placed_section *placed = &layout->sections[at];
        section->sh_addr = placed->address;
        /* Such variables cannot be read any more. */
        if (placed->is_freed && !placed->is_code)
            section->sh_flags &= ~(uint64_t)SHF_ALLOC;
        if (strcmp(name, ".toc") == 0)
            linker->toc = placed->address + TOC_POINTER_OFFSET;
    }
}

/* Relocations count in the unpacked bytes. */
static struct error *unpack_sections(struct linker *linker)
{
    CLEANUP(unpacked_deinit) struct unpacked copy;
    TRY(unpack_debug_sections(linker->file, &copy));
    Elf *elf = copy.data ? elf_memory((char *)copy.data, copy.size) : NULL;
    for (size_t i = 0; elf && i < linker->section_count; i++) {
        Elf64_Shdr *section = &linker->sections[i];
        if (!(section->sh_flags & SHF_COMPRESSED))
            continue;
        struct bytes bytes = elf_section_bytes(elf, name_of(linker, section));
        section->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        section->sh_offset = append(linker, bytes.data, bytes.size);
        section->sh_size = bytes.size;
    }
    elf_end(elf);
    return NULL;
}

/* What the module only refers to becomes a function without code, so that a call has a name. */
static void define_import(const struct linker *linker, Elf64_Sym *symbol, size_t index)
{
    symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC);
    symbol->st_shndx = SHN_ABS;
    symbol->st_value = linker->layout->imports + index * MODULE_IMPORT_SIZE;
    symbol->st_size = 0;
}

static void place_symbols(struct linker *linker)
{
    struct symbol_table table;
    if (!symbol_table_open(&table, linker->file->elf, SHT_SYMTAB))
        return;
    size_t size = table.count * sizeof *linker->symbols;
    linker->symbols = arena_copy(&linker->arena, table.entries, size);
    linker->symbol_count = table.count;
    for (size_t i = 1; i < table.count; i++) {
        Elf64_Sym *symbol = &linker->symbols[i];
        if (symbol->st_shndx == SHN_UNDEF && !linker->is_debug_file)
            define_import(linker, symbol, i);
        else if (symbol->st_shndx < linker->section_count)
            symbol->st_value += linker->sections[symbol->st_shndx].sh_addr;
    }
    for (size_t i = 0; i < linker->section_count; i++) {
        if (linker->sections[i].sh_type == SHT_SYMTAB) {
            linker->sections[i].sh_offset = append(linker, linker->symbols, size);
            break;
        }
    }
}

static struct error *relocate_one(struct linker *linker, const Elf64_Shdr *section,
                                  const Elf64_Rela *entry)
{
    if (ELF64_R_SYM(entry->r_info) >= linker->symbol_count || entry->r_offset > section->sh_size)
        return explain_damage(linker, "a relocation lies outside its section or has no symbol");
    const Elf64_Sym *symbol = &linker->symbols[ELF64_R_SYM(entry->r_info)];
    struct relocation relocation = {
        .machine = linker->file->header.e_machine,
        .type = ELF64_R_TYPE(entry->r_info),
        .target = symbol->st_value + (uint64_t)entry->r_addend,
        .place = section->sh_addr + entry->r_offset,
        .toc = linker->toc,
    };
    if (relocation_enters_locally(&relocation))
        relocation.target +=
            arch_for_machine(relocation.machine)->local_entries->from_symbol(symbol->st_other);
    uint8_t *bytes = (uint8_t *)linker->out.data + section->sh_offset + entry->r_offset;
    /* In code, the types that are left only fill in the addresses of data. */
    if (relocation_apply(&relocation, bytes, section->sh_size - entry->r_offset) ||
        !text_starts_with(name_of(linker, section), ".debug_"))
        return NULL;
    return error_hint(error_create(ERROR_FAILED, "%s in %s has a relocation of unknown type %u",
                                   name_of(linker, section), linker->file->path, relocation.type),
                      "if the kernel can load it, please report this");
}

static struct error *relocate(struct linker *linker, const Elf64_Shdr *list)
{
    if (list->sh_info >= linker->section_count)
        return explain_damage(linker, "it has relocations for no section");
    const Elf64_Shdr *section = &linker->sections[list->sh_info];
    if (section->sh_type == SHT_NOBITS || section->sh_type == SHT_NULL || section->sh_size == 0 ||
        (linker->is_debug_file && section->sh_addr))
        return NULL;
    if (text_starts_with(name_of(linker, section), ".zdebug_"))
        return error_hint(error_create(ERROR_FAILED, "%s is compressed in GNU's obsolete way in %s",
                                       name_of(linker, section), linker->file->path),
                          "unpack it with objcopy --decompress-debug-sections");
    struct bytes entries = elf_file_section_contents(linker->file, list);
    Elf64_Rela entry;
    for (size_t at = 0; at + sizeof entry <= entries.size; at += sizeof entry) {
        memcpy(&entry, entries.data + at, sizeof entry);
        TRY(relocate_one(linker, section, &entry));
    }
    return NULL;
}

/* One segment for each section of code. */
static void write_headers(struct linker *linker)
{
    Elf64_Ehdr header = linker->file->header;
    header.e_type = ET_EXEC;
    header.e_shoff =
        append(linker, linker->sections, linker->section_count * sizeof *linker->sections);
    header.e_phoff = linker->out.length;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = 0;
    for (size_t i = 0; i < linker->section_count; i++) {
        const Elf64_Shdr *section = &linker->sections[i];
        if (section->sh_type != SHT_PROGBITS || !(section->sh_flags & SHF_EXECINSTR) ||
            !section->sh_addr || !section->sh_size)
            continue;
        Elf64_Phdr segment = {.p_type = PT_LOAD,
                              .p_flags = PF_R | PF_X,
                              .p_offset = section->sh_offset,
                              .p_vaddr = section->sh_addr,
                              .p_filesz = section->sh_size,
                              .p_memsz = section->sh_size};
        append(linker, &segment, sizeof segment);
        header.e_phnum++;
    }
    memcpy(linker->out.data, &header, sizeof header);
}

struct error *module_link(struct elf_file *file, const struct module_layout *layout,
                          bool is_debug_file)
{
    CLEANUP(linker_deinit)
    struct linker linker = {.file = file,
                            .layout = layout,
                            .is_debug_file = is_debug_file,
                            .section_count = file->header.e_shnum};
    linker.sections = arena_alloc(&linker.arena, linker.section_count * sizeof *linker.sections);
    for (size_t i = 1; i < linker.section_count; i++)
        gelf_getshdr(elf_getscn(file->elf, i), &linker.sections[i]);
    size_t size;
    const char *original = elf_rawfile(file->elf, &size);
    /* Growing later would copy it all again. */
    buffer_expand(&linker.out, 2 * size);
    append(&linker, original, size);

    place_sections(&linker);
    TRY(unpack_sections(&linker));
    place_symbols(&linker);
    for (size_t i = 0; i < linker.section_count; i++) {
        if (linker.sections[i].sh_type != SHT_RELA)
            continue;
        TRY(relocate(&linker, &linker.sections[i]));
        linker.sections[i] = (Elf64_Shdr){.sh_type = SHT_NOBITS};
    }
    write_headers(&linker);
    return elf_file_replace(file, (struct bytes){(uint8_t *)linker.out.data, linker.out.length});
}
