#include "resolve/callers.h"

#include <dwarf.h>

#include "image/die.h"
#include "resolve/code.h"
#include "resolve/code_facts.h"

/* The first bounds a BPF program's size, and the second the time spent in DWARF. */
enum {
    MOST_CALL_SITES = 128,
    MOST_UNITS = 32
};

enum {
    CHUNK_SIZE = 1 << 16,
    CHUNK_OVERLAP = 16
};

/* Offsets from the start of a segment. */
struct branch {
    uint32_t source;
    uint32_t target;
};

/* A run of code, and all the bytes in it that read as a branch within its segment. */
struct branch_index {
    struct branch_index *next;
    uint64_t segment;
    size_t count;
    struct branch branches[];
};

static struct branch_index *index_chunk(struct image *image, const GElf_Phdr *segment,
                                        uint64_t start)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct bytes code =
        elf_file_read_code(&image->file, &arena, segment->p_vaddr + start,
                           SMALLER(segment->p_filesz - start, CHUNK_SIZE + CHUNK_OVERLAP));
    struct branch_index *index =
        arena_alloc(&arena, sizeof *index + CHUNK_SIZE * sizeof *index->branches);
    int64_t distance;
    for (size_t at = 0;
         (at = image->arch->find_branch(code, at, &distance)) < SMALLER(code.size, CHUNK_SIZE);
         at++) {
        uint64_t target = start + at + (uint64_t)distance;
        if (target < segment->p_filesz)
            index->branches[index->count++] =
                (struct branch){(uint32_t)(start + at), (uint32_t)target};
    }
    index->segment = segment->p_vaddr;
    return arena_copy(&image->arena, index, sizeof *index + index->count * sizeof *index->branches);
}

static const struct branch_index *branches_of(struct image *image)
{
    struct code_facts *facts = code_facts_of(image);
    if (facts->branches)
        return facts->branches;
    struct branch_index **last = &facts->branches;
    GElf_Phdr segment;
    size_t file_size = 0;
    elf_rawfile(image->file.elf, &file_size);
    for (int i = 0; gelf_getphdr(image->file.elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
            segment.p_filesz > SMALLER(file_size, UINT32_MAX))
            continue;
        for (uint64_t start = 0; start < segment.p_filesz; start += CHUNK_SIZE) {
            *last = index_chunk(image, &segment, start);
            last = &(*last)->next;
        }
    }
    return facts->branches;
}

/* A call is known by where it ends. clang gives a tail call's start instead. */
struct call_key {
    uint64_t address;
    uint64_t is_start;
};

static void add_call(struct table *calls, struct arena *arena, Dwarf_Die *die, Dwarf_Die function)
{
    Dwarf_Attribute attribute;
    struct call_key key = {0};
    if (!dwarf_attr(die, DW_AT_call_return_pc, &attribute) &&
        !dwarf_attr(die, DW_AT_low_pc, &attribute))
        key.is_start = true;
    if ((key.is_start && !dwarf_attr(die, DW_AT_call_pc, &attribute)) ||
        dwarf_formaddr(&attribute, &key.address) != 0 || !dwarf_haschildren(die))
        return;
    struct call_site site = {.die = *die, .function = function};
    *table_at(calls, arena, &key, sizeof key) = arena_copy(arena, &site, sizeof site);
}

static void add_calls(struct table *calls, struct arena *arena, Dwarf_Die *parent,
                      Dwarf_Die function, unsigned depth)
{
    if (depth > DIE_DEEPEST_NESTING)
        return;
    FOR_EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) && function.addr)
            add_call(calls, arena, &child, function);
        else if (tag == DW_TAG_subprogram && code_entry_of(&child))
            add_calls(calls, arena, &child, child, depth + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
                 tag == DW_TAG_namespace)
            add_calls(calls, arena, &child, function, depth + 1);
    }
}

static struct table *calls_in(struct image *image, Dwarf_Die *unit)
{
    void **known =
        table_at(&code_facts_of(image)->unit_calls, &image->arena, &unit->addr, sizeof unit->addr);
    if (!*known) {
        *known = arena_alloc(&image->arena, sizeof(struct table));
        add_calls(*known, &image->arena, unit, (Dwarf_Die){0}, 0);
    }
    return *known;
}

static const struct call_site *find_call(struct image *image, Dwarf_Die *unit, struct call_key key)
{
    return *table_at(calls_in(image, unit), &image->arena, &key, sizeof key);
}

struct search {
    struct callers callers;
    const void *last_unit;
    unsigned unit_count;
};

static void add_caller(struct search *search, struct image *image, uint64_t address)
{
    struct instruction instruction;
    Dwarf_Die unit;
    /* A unit that cannot be read only costs its callers. */
    struct error *error = unit_at_address(&image->units, address, &unit);
    if (error)
        error_destroy(error);
    if (error || !unit.addr || !code_instruction_at(image, address, &instruction))
        return;
    search->unit_count += unit.addr != search->last_unit;
    search->last_unit = unit.addr;

    uint64_t end = address + instruction.length;
    const struct call_site *found = find_call(image, &unit, (struct call_key){end, false});
    struct instruction trailer;
    if (!found && image->arch->call_trailer && code_instruction_at(image, end, &trailer) &&
        trailer.is_nop)
        found = find_call(image, &unit, (struct call_key){end + image->arch->call_trailer, false});
    if (!found && !instruction.is_call)
        found = find_call(image, &unit, (struct call_key){address, true});
    if (!found)
        return;
    struct call_site site = {found->die, found->function, address, instruction.is_call ? end : 0};
    /* The bytes may have been the end of another kind of call. */
    bool is_tail = dwarf_hasattr(&site.die, DW_AT_call_tail_call) ||
                   dwarf_hasattr(&site.die, DW_AT_GNU_tail_call);
    if (is_tail == instruction.is_call || !(dwarf_hasattr(&site.die, DW_AT_call_origin) ||
                                            dwarf_hasattr(&site.die, DW_AT_abstract_origin)))
        return;
    struct callers *callers = &search->callers;
    callers->sites = arena_grow(&image->arena, callers->sites, callers->count, sizeof site);
    callers->sites[callers->count++] = site;
}

struct addresses branches_to(struct image *image, struct arena *arena, uint64_t target)
{
    struct addresses sources = {0};
    for (const struct branch_index *index = branches_of(image); index; index = index->next) {
        for (size_t i = 0; i < index->count; i++) {
            if (index->segment + index->branches[i].target != target)
                continue;
            sources.items = arena_grow(arena, sources.items, sources.count, sizeof target);
            sources.items[sources.count++] = index->segment + index->branches[i].source;
        }
    }
    return sources;
}

static struct callers find_callers(struct image *image, uint64_t entry)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct addresses sources = branches_to(image, &arena, entry);
    struct search search = {0};
    for (size_t i = 0; i < sources.count && search.callers.count < MOST_CALL_SITES &&
                       search.unit_count <= MOST_UNITS;
         i++)
        add_caller(&search, image, sources.items[i]);
    return search.callers;
}

struct callers callers_of(struct image *image, uint64_t entry)
{
    void **known = table_at(&code_facts_of(image)->callers, &image->arena, &entry, sizeof entry);
    if (!*known) {
        struct callers callers = find_callers(image, entry);
        *known = arena_copy(&image->arena, &callers, sizeof callers);
    }
    return *(struct callers *)*known;
}
