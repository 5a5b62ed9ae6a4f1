#include "image/module_layout.h"

#include "base/text.h"
#include "image/loaded_modules.h"
#include "image/symbol_table.h"

/* No kernel's own addresses are there. */
#define MADE_UP_START UINT64_C(0xffffffffc0000000)

enum {
    LARGEST_ALIGNMENT = 1 << 16,
    LARGEST_SECTION = 1 << 29
};

static void list_sections(const struct elf_file *file, struct arena *arena,
                          struct module_layout *layout)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(file->elf, section), &header);) {
        if (!(header.sh_flags & SHF_ALLOC))
            continue;
        const char *name = arena_strdup(arena, elf_section_name(file->elf, &header));
        layout->sections =
            arena_grow(arena, layout->sections, layout->count, sizeof *layout->sections);
        layout->sections[layout->count++] = (struct placed_section){
            .name = name,
            .size = SMALLER(header.sh_size, LARGEST_SECTION),
            .alignment = SMALLER(LARGER(header.sh_addralign, 1), LARGEST_ALIGNMENT),
            .is_code = header.sh_flags & SHF_EXECINSTR,
            .is_freed = text_starts_with(name, ".init"),
        };
    }
}

static uint64_t place_at(struct placed_section *section, uint64_t next)
{
    section->address = ROUND_UP(next, section->alignment);
    return section->address + section->size;
}

static bool is_per_cpu(const struct placed_section *section)
{
    return text_starts_with(section->name, ".data..percpu");
}

static void make_up_addresses(struct module_layout *layout)
{
    uint64_t next = MADE_UP_START;
    for (int code = 1; code >= 0; code--) {
        for (struct placed_section *section = layout->sections;
             section < layout->sections + layout->count; section++) {
            if (section->is_code == code && !section->is_freed && !is_per_cpu(section))
                next = place_at(section, next);
        }
    }
}

static struct error *read_addresses(struct module_layout *layout, const char *module)
{
    for (struct placed_section *section = layout->sections;
         section < layout->sections + layout->count; section++) {
        if (section->size && !section->is_freed && !is_per_cpu(section))
            TRY(loaded_module_section(module, section->name, section->is_code, &section->address));
    }
    return NULL;
}

/* The highest run of `size` free bytes below the code, so that branches reach it. */
static uint64_t find_room(const struct module_layout *layout, uint64_t size)
{
    uint64_t end = MADE_UP_START;
    bool has_code = false;
    for (size_t i = 0; i < layout->count; i++) {
        const struct placed_section *section = &layout->sections[i];
        if (section->is_code && section->address && (!has_code || section->address < end)) {
            end = section->address;
            has_code = true;
        }
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < layout->count; i++) {
            const struct placed_section *section = &layout->sections[i];
            if (section->address && section->address < end &&
                section->address + section->size > end - size) {
                end = section->address;
                moved = true;
            }
        }
    }
    return end - size;
}

struct error *module_lay_out(const struct elf_file *file, const char *loaded_as,
                             struct arena *arena, struct module_layout *layout)
{
    *layout = (struct module_layout){0};
    list_sections(file, arena, layout);
    if (loaded_as)
        TRY(read_addresses(layout, loaded_as));
    else
        make_up_addresses(layout);

    struct symbol_table symbols = {0};
    symbol_table_open(&symbols, file->elf, SHT_SYMTAB);
    uint64_t size = (symbols.count + 1) * MODULE_IMPORT_SIZE;
    for (size_t i = 0; i < layout->count; i++)
        size += layout->sections[i].is_freed ? layout->sections[i].size + LARGEST_ALIGNMENT : 0;
    uint64_t next = find_room(layout, size);
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->sections[i].is_freed)
            next = place_at(&layout->sections[i], next);
    }
    layout->imports = ROUND_UP(next, MODULE_IMPORT_SIZE);
    return NULL;
}
