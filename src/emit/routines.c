#include "emit/routines.h"

#include <gelf.h>
#include <string.h>

struct object_file {
    Elf *elf;
    size_t section_names;
    size_t text_section;
    Elf_Data *text;
    Elf_Data *relocations;
    Elf_Data *symbols;
    size_t symbol_names;
};

static struct error *broken_build(const char *what, const char *name)
{
    return error_hint(
        error_create(ERROR_FAILED, "this build of xprobe is broken: %s %s", what, name),
        "run `make clean` and build it again");
}

static const char *section_name(const struct object_file *file, size_t index)
{
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(file->elf, index), &header))
        return "";
    return elf_strptr(file->elf, file->section_names, header.sh_name);
}

static bool find_sections(struct object_file *file)
{
    if (elf_getshdrstrndx(file->elf, &file->section_names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *name = section_name(file, elf_ndxscn(section));
        if (strcmp(name, ".text") == 0) {
            file->text_section = elf_ndxscn(section);
            file->text = elf_getdata(section, NULL);
        } else if (strcmp(name, ".rel.text") == 0) {
            file->relocations = elf_getdata(section, NULL);
        } else if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB) {
            file->symbols = elf_getdata(section, NULL);
            file->symbol_names = header.sh_link;
        }
    }
    return file->text && file->relocations && file->symbols;
}

static struct error *relocate(struct routines *routines, struct arena *arena,
                              const struct object_file *file, const GElf_Rel *relocation,
                              const struct map_binding *maps, size_t map_count)
{
    GElf_Sym symbol;
    if (!gelf_getsym(file->symbols, (int)GELF_R_SYM(relocation->r_info), &symbol))
        return broken_build("cannot read", "a relocation");
    size_t index = relocation->r_offset / sizeof(struct bpf_insn);
    const char *name = elf_strptr(file->elf, file->symbol_names, symbol.st_name);
    if (symbol.st_shndx == file->text_section) {
        routines->calls =
            arena_grow(arena, routines->calls, routines->call_count, sizeof *routines->calls);
        routines->calls[routines->call_count++] =
            (struct routine_call){index, arena_strdup(arena, name)};
        return NULL;
    }
    const char *section = section_name(file, symbol.st_shndx);
    bool is_map = strcmp(section, ".maps") == 0;
    name = is_map ? name : section;

    struct bpf_insn *load = (struct bpf_insn *)file->text->d_buf + index;
    for (size_t i = 0; i < map_count; i++) {
        if (strcmp(maps[i].name, name) != 0)
            continue;
        load[1].imm = is_map ? 0 : load[0].imm + (int32_t)symbol.st_value;
        load[0].imm = maps[i].fd;
        load[0].src_reg = is_map ? BPF_PSEUDO_MAP_FD : BPF_PSEUDO_MAP_VALUE;
        return NULL;
    }
    return broken_build("a routine refers to", name);
}

static struct error *read_routines(struct routines *routines, struct arena *arena,
                                   struct object_file *file, const struct map_binding *maps,
                                   size_t map_count)
{
    if (!file->elf || !find_sections(file))
        return broken_build("cannot read", "the embedded BPF object");
    GElf_Rel relocation;
    for (int i = 0; gelf_getrel(file->relocations, i, &relocation); i++)
        TRY(relocate(routines, arena, file, &relocation, maps, map_count));

    const struct bpf_insn *text = arena_copy(arena, file->text->d_buf, file->text->d_size);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(file->symbols, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx != file->text_section)
            continue;
        routines->items =
            arena_grow(arena, routines->items, routines->count, sizeof(struct routine));
        routines->items[routines->count++] = (struct routine){
            .name = arena_strdup(arena, elf_strptr(file->elf, file->symbol_names, symbol.st_name)),
            .code = {text + symbol.st_value / sizeof *text, symbol.st_size / sizeof *text},
            .first = symbol.st_value / sizeof *text,
        };
    }
    return NULL;
}

struct error *routines_load(struct routines *routines, struct arena *arena, struct bytes object,
                            const struct map_binding *maps, size_t map_count)
{
    *routines = (struct routines){0};
    elf_version(EV_CURRENT);
    struct object_file file = {
        .elf = elf_memory(arena_copy(arena, object.data, object.size), object.size)};
    struct error *error = read_routines(routines, arena, &file, maps, map_count);
    elf_end(file.elf);
    return error;
}

struct error *routines_find(const struct routines *routines, const char *name,
                            const struct routine **found)
{
    for (*found = routines->items; *found < routines->items + routines->count; ++*found) {
        if (strcmp((*found)->name, name) == 0)
            return NULL;
    }
    return broken_build("it has no routine", name);
}
