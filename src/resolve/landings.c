#include "resolve/landings.h"

#include <string.h>

#include "base/text.h"
#include "image/relocations.h"
#include "resolve/abi.h"
#include "resolve/branches.h"
#include "resolve/callers.h"
#include "resolve/code.h"

enum {
    SHORTEST_STUB = 8,
    ORDERED_PLT_HEADER = 32,
    MOST_LANDINGS = 256
};

struct search {
    struct image *image;
    struct arena *arena;
    struct landings found;
};

static void add(struct search *search, struct landing landing)
{
    struct landings *found = &search->found;
    bool is_wanted = found->count < MOST_LANDINGS;
    for (size_t i = 0; is_wanted && i < found->count; i++)
        is_wanted = found->items[i].address != landing.address;
    if (!is_wanted)
        return;
    found->items = arena_grow(search->arena, found->items, found->count, sizeof landing);
    found->items[found->count++] = landing;
}

static void consider(struct search *search, const char *name, uint64_t entry)
{
    name += strspn(name, "_");
    if (strcmp(name, "cxa_begin_catch") == 0)
        add(search, (struct landing){entry, NULL});
    if (strcmp(name, "setjmp") != 0 && strcmp(name, "sigsetjmp") != 0)
        return;
    const struct arch *arch = search->image->arch;
    struct abi_type number = abi_type_of(search->arena, type_built_in(search->arena, "int"));
    const char *result = arch->registers[arch->place_result(&number).registers[0]].name;
    struct addresses calls = branches_to(search->image, search->arena, entry);
    for (size_t i = 0; i < calls.count; i++) {
        struct instruction call;
        if (code_instruction_at(search->image, calls.items[i], &call) && call.is_call)
            add(search, (struct landing){calls.items[i] + call.length, result});
    }
}

/* For arm64, whose stubs take several instructions to name their slot. */
static void consider_stubs_in_order(struct search *search, const GElf_Shdr *section)
{
    struct bytes relocations = elf_section_bytes(search->image->file.elf, ".rela.plt");
    size_t count = relocations.size / sizeof(Elf64_Rela);
    uint64_t size = section->sh_size - ORDERED_PLT_HEADER;
    for (size_t i = 0; i < count && size % count == 0; i++) {
        Elf64_Rela relocation;
        memcpy(&relocation, relocations.data + i * sizeof relocation, sizeof relocation);
        const char *name = image_slot_name(search->image, relocation.r_offset);
        if (name)
            consider(search, name, section->sh_addr + ORDERED_PLT_HEADER + i * (size / count));
    }
}

static void consider_stubs(struct search *search, const GElf_Shdr *section)
{
    bool has_slots = false;
    for (uint64_t at = 0; at < section->sh_size; at += SHORTEST_STUB) {
        struct step call = {.instruction.call_target = section->sh_addr + at};
        uint64_t slot = branch_slot(search->image, &call);
        const char *name = slot ? image_slot_name(search->image, slot) : NULL;
        has_slots |= slot != 0;
        if (name)
            consider(search, name, section->sh_addr + at);
    }
    if (!has_slots)
        consider_stubs_in_order(search, section);
}

/* On ppc64le they lie among the functions, with names such as 0000004b.plt_call.NAME@@VERSION. */
static void consider_named_stubs(struct search *search, const struct symbol_table *table)
{
    static const char infix[] = ".plt_call.";
    for (size_t i = 0; i < table->count; i++) {
        const char *whole = symbol_table_defined(table, i);
        const char *name = whole ? strstr(whole, infix) : NULL;
        if (!name)
            continue;
        name += strlen(infix);
        consider(search, arena_strndup(search->arena, name, strcspn(name, "@")),
                 table->entries[i].st_value);
    }
}

struct landings landings_of(struct image *image, struct arena *arena)
{
    struct search search = {.image = image, .arena = arena};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->file.elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
            text_starts_with(elf_section_name(image->file.elf, &header), ".plt"))
            consider_stubs(&search, &header);
    }
    for (size_t i = 0; i < image->symbols.count; i++) {
        const struct symbol *symbol = &image->symbols.items[i];
        consider(&search, symbol->name, symbol->address + symbol->local_entry);
    }
    for (size_t i = 0; i < image->symbol_table_count; i++)
        consider_named_stubs(&search, &image->symbol_tables[i]);
    return search.found;
}
