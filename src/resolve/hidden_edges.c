#include "resolve/hidden_edges.h"

#include <string.h>

#include "resolve/code_facts.h"

/* The entries of these tables change from one kernel to the next, but name instructions by
 * 32-bit distances. Whatever reads as one is taken for one, which errs on the safe side. */
struct patch_table {
    struct bytes bytes;
    uint64_t address;
    unsigned alignment;
    struct hidden_edges edges; /* of each instruction that it names */
};

struct patch_tables {
    struct patch_table alternatives;
    struct patch_table fixups;
    struct patch_table jump_labels;
};

static void find_section(Elf *elf, const char *name, struct patch_table *table)
{
    GElf_Shdr header;
    if (elf_find_section(elf, name, &header)) {
        table->bytes = elf_section_bytes(elf, name);
        table->address = header.sh_addr;
    }
}

/* In a vmlinux, this table is a part of another section. */
static void find_jump_labels(const struct elf_file *file, struct patch_table *table)
{
    uint64_t start;
    uint64_t stop;
    const char *section;
    find_section(file->elf, "__jump_table", table);
    if (!elf_symbol_address(file->elf, "__start___jump_table", &start) ||
        !elf_symbol_address(file->elf, "__stop___jump_table", &stop) ||
        !(section = elf_file_section_at(file, start, SHF_ALLOC)))
        return;
    find_section(file->elf, section, table);
    struct reader reader = {.bytes = table->bytes, .position = start - table->address};
    table->bytes = reader_bytes(&reader, stop - start);
    table->address = start;
}

static const struct patch_tables *patch_tables_of(struct image *image)
{
    struct code_facts *facts = code_facts_of(image);
    if (!facts->patch_tables) {
        struct patch_tables tables = {
            .alternatives = {.alignment = 1, .edges = {EXIT_ANYWHERE, true, true}},
            .fixups = {.alignment = 4, .edges = {EXIT_TO_LANDINGS, true, true}},
            .jump_labels = {.alignment = 4, .edges = {EXIT_TO_LANDINGS, true, false}},
        };
        find_section(image->file.elf, ".altinstructions", &tables.alternatives);
        find_section(image->file.elf, "__ex_table", &tables.fixups);
        find_jump_labels(&image->file, &tables.jump_labels);
        facts->patch_tables = arena_copy(&image->arena, &tables, sizeof tables);
    }
    return facts->patch_tables;
}

static void mark_named(const struct patch_table *table, const struct flow *flow,
                       struct hidden_edges *edges)
{
    uint64_t first = flow->steps[0].address;
    uint64_t span = flow->steps[flow->count - 1].address - first;
    int32_t distance;
    for (size_t at = 0; at + sizeof distance <= table->bytes.size; at += table->alignment) {
        memcpy(&distance, table->bytes.data + at, sizeof distance);
        uint64_t address = table->address + at + (uint64_t)distance;
        size_t step = address - first <= span ? flow_find(flow, address) : FLOW_NONE;
        if (step == FLOW_NONE)
            continue;
        edges[step].exit = LARGER(edges[step].exit, table->edges.exit);
        edges[step].is_replaced |= table->edges.is_replaced;
        edges[step].is_landing = true;
        /* A jump may be patched into a nop. */
        if (step + 1 < flow->count)
            edges[step + 1].is_landing = true;
    }
}

void hidden_edges_find(const struct flow *flow, struct image *image, bool in_kernel,
                       struct hidden_edges *edges)
{
    GElf_Shdr header;
    bool has_exceptions = elf_find_section(image->file.elf, ".gcc_except_table", &header);
    bool follows_call = false;
    for (size_t i = 0; i < flow->count; i++) {
        const struct instruction *instruction = &flow->steps[i].instruction;
        /* A landing pad looks like a call's next instruction if that call never returns. */
        edges[i] = (struct hidden_edges){.is_landing = flow->steps[i].is_orphan ||
                                                       (has_exceptions && follows_call)};
        if (instruction->is_indirect_jump)
            edges[i].exit = EXIT_ANYWHERE;
        else if (instruction->is_call && has_exceptions)
            edges[i].exit = EXIT_TO_LANDINGS;
        follows_call = instruction->is_call || (follows_call && instruction->is_nop);
    }
    if (in_kernel) {
        const struct patch_tables *tables = patch_tables_of(image);
        mark_named(&tables->alternatives, flow, edges);
        mark_named(&tables->fixups, flow, edges);
        mark_named(&tables->jump_labels, flow, edges);
    }
}
