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

static void consider_stubs(struct search *search, const GElf_Shdr *section)
{
    for (uint64_t at = 0; at < section->sh_size; at += SHORTEST_STUB) {
        struct step call = {.instruction.call_target = section->sh_addr + at};
        uint64_t slot = branch_slot(search->image, &call);
        const char *name = slot ? image_slot_name(search->image, slot) : NULL;
        if (name)
            consider(search, name, section->sh_addr + at);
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
    return search.found;
}
