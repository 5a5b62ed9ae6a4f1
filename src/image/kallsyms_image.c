#include "image/kallsyms_image.h"

#include "base/buffer.h"
#include "base/memory_file.h"
#include "base/text.h"

enum section {
    SECTION_TEXT = 1,
    SECTION_BOOT,
    SECTION_DATA,
    SECTION_SYMBOLS,
    SECTION_NAMES,
    SECTION_COUNT
};

enum {
    SMALLEST_PAGE_SIZE = 4096
};

struct builder {
    struct kallsyms list;
    Elf64_Shdr sections[SECTION_COUNT];
    struct buffer names;
};

static uint32_t add_name(struct builder *builder, const char *name)
{
    uint32_t offset = (uint32_t)builder->names.length;
    buffer_add(&builder->names, name, strlen(name) + 1);
    return offset;
}

/* A symbol runs up to the next. Nothing follows a module's last function, which is given the rest
 * of its page. */
static uint64_t end_of(const struct kallsyms *list, const struct kallsyms_entry *entry)
{
    const struct kallsyms_entry *end = list->entries + list->count;
    const struct kallsyms_entry *next = entry;
    while (next < end && next->address == entry->address)
        next++;
    uint64_t page_end = (entry->address | (SMALLEST_PAGE_SIZE - 1)) + 1;
    if (next == end)
        return page_end;
    bool leaves_code = entry->module && kallsyms_is_code(entry) && !kallsyms_is_code(next);
    return leaves_code ? SMALLER(next->address, page_end) : next->address;
}

static void cover(Elf64_Shdr *section, uint64_t start, uint64_t end)
{
    section->sh_addr = section->sh_addr ? section->sh_addr : start;
    section->sh_size = end - section->sh_addr;
}

static struct error *lay_out(struct builder *builder, const char *module)
{
    const struct kallsyms *list = &builder->list;
    const struct kallsyms_entry *start = kallsyms_find(list, "_stext");
    const struct kallsyms_entry *end = kallsyms_find(list, "_etext");
    const struct kallsyms_entry *boot = kallsyms_find(list, "_sinittext");
    if (!module && (!start || !end || end->address <= start->address))
        return error_hint(error_create(ERROR_FAILED,
                                       "%s does not list a kernel's code, from _stext to _etext",
                                       list->path),
                          "copy the whole of " KALLSYMS_PATH);
    if (!module)
        cover(&builder->sections[SECTION_TEXT], start->address, end->address);
    for (const struct kallsyms_entry *entry = list->entries; entry < list->entries + list->count;
         entry++) {
        /* What lies lower is an offset into each CPU's variables. */
        if (entry->address >> 63)
            cover(&builder->sections[SECTION_DATA], entry->address, entry->address + 1);
        if (module && kallsyms_is_code(entry))
            cover(&builder->sections[SECTION_TEXT], entry->address, end_of(list, entry));
        else if (boot && entry >= boot && (entry->type == 't' || entry->type == 'T'))
            cover(&builder->sections[SECTION_BOOT], boot->address, entry->address + 1);
    }
    return NULL;
}

/* kallsyms lists these as code too: the linker's marks, and the padding before a function. */
static bool is_label(const char *name)
{
    static const char *const marks[] = {"_text", "_stext", "_etext", "_sinittext", "_einittext"};
    if (name[0] != '_')
        return name[0] == '$' || name[0] == '.';
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
        if (strcmp(name, marks[i]) == 0)
            return true;
    }
    return text_starts_with(name, "__pfx_") || text_starts_with(name, "__cfi_") ||
           text_ends_with(name, "text_start") || text_ends_with(name, "text_end");
}

static Elf64_Sym symbol_of(struct builder *builder, const struct kallsyms_entry *entry)
{
    uint16_t section = SECTION_TEXT;
    while (section <= SECTION_DATA && entry->address - builder->sections[section].sh_addr >=
                                          builder->sections[section].sh_size)
        section++;
    unsigned type = STT_OBJECT;
    if (kallsyms_is_code(entry) && section < SECTION_DATA)
        type = is_label(entry->name) ? STT_NOTYPE : STT_FUNC;
    bool is_global = entry->type >= 'A' && entry->type <= 'Z';
    return (Elf64_Sym){
        .st_name = add_name(builder, entry->name),
        .st_info = (uint8_t)ELF64_ST_INFO(is_global ? STB_GLOBAL : STB_LOCAL, type),
        .st_other = type == STT_FUNC ? builder->list.abi->function_other : 0,
        .st_shndx = section > SECTION_DATA ? SHN_ABS : section,
        .st_value = entry->address,
        .st_size = type == STT_NOTYPE ? 0 : end_of(&builder->list, entry) - entry->address,
    };
}

static void describe_sections(struct builder *builder)
{
    static const struct {
        const char *name;
        unsigned type;
        unsigned flags;
    } kinds[SECTION_COUNT] = {
        {"", SHT_NULL, 0},
        [SECTION_TEXT] = {".text", SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR},
        [SECTION_BOOT] = {".init.text", SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR},
        [SECTION_DATA] = {".data", SHT_NOBITS, SHF_ALLOC},
        [SECTION_SYMBOLS] = {".symtab", SHT_SYMTAB, 0},
        [SECTION_NAMES] = {".strtab", SHT_STRTAB, 0},
    };
    for (size_t i = 0; i < SECTION_COUNT; i++)
        builder->sections[i] = (Elf64_Shdr){.sh_name = add_name(builder, kinds[i].name),
                                            .sh_type = kinds[i].type,
                                            .sh_flags = kinds[i].flags};
    builder->sections[SECTION_SYMBOLS].sh_link = SECTION_NAMES;
    builder->sections[SECTION_SYMBOLS].sh_entsize = sizeof(Elf64_Sym);
}

/* The header, the symbols, the sections' headers and the names, in that order. */
static void build(struct builder *builder, struct buffer *file)
{
    Elf64_Shdr *symbols = &builder->sections[SECTION_SYMBOLS];
    Elf64_Shdr *names = &builder->sections[SECTION_NAMES];
    symbols->sh_offset = sizeof(Elf64_Ehdr);
    symbols->sh_size = (builder->list.count + 1) * sizeof(Elf64_Sym);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = (uint16_t)builder->list.abi->elf_machine,
        .e_version = EV_CURRENT,
        .e_shoff = symbols->sh_offset + symbols->sh_size,
        .e_flags = builder->list.abi->elf_flags,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = SECTION_NAMES,
    };
    buffer_add(file, &header, sizeof header);
    buffer_repeat(file, '\0', sizeof(Elf64_Sym));
    for (size_t i = 0; i < builder->list.count; i++) {
        Elf64_Sym symbol = symbol_of(builder, &builder->list.entries[i]);
        buffer_add(file, &symbol, sizeof symbol);
    }
    names->sh_offset = header.e_shoff + sizeof builder->sections;
    names->sh_size = builder->names.length;
    buffer_add(file, builder->sections, sizeof builder->sections);
    buffer_add(file, builder->names.data, builder->names.length);
}

static void builder_deinit(struct builder *builder)
{
    buffer_deinit(&builder->names);
}

struct error *kallsyms_image_open(const struct kallsyms *kallsyms, const char *module,
                                  struct image **image)
{
    CLEANUP(builder_deinit) struct builder builder = {.list = kallsyms_of(kallsyms, module)};
    CLEANUP(buffer_deinit) struct buffer file = {0};
    if (module && !builder.list.count)
        return error_create(ERROR_NOT_FOUND, "%s lists no module '%s'", kallsyms->path, module);
    TRY(kallsyms_require_addresses(kallsyms));
    describe_sections(&builder);
    TRY(lay_out(&builder, module));
    if (!kallsyms->abi)
        return error_hint(
            error_create(ERROR_FAILED, "%s is from an unknown architecture", kallsyms->path),
            "xprobe knows the kernels of x86-64, arm64 and ppc64le");
    build(&builder, &file);
    CLEANUP(memory_file_close) struct memory_file copy;
    TRY(memory_file_create(&copy, (struct bytes){(const uint8_t *)file.data, file.length},
                           "the kernel's symbols"));
    TRY(image_open(copy.path, NULL, image));
    (*image)->file.path = arena_strdup(&(*image)->arena, kallsyms->path);
    (*image)->module = module ? arena_strdup(&(*image)->arena, module) : NULL;
    (*image)->is_from_kallsyms = true;
    return NULL;
}
