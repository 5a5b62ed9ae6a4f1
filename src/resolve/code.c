#include "resolve/code.h"

#include "resolve/boundary.h"
#include "resolve/go_entry.h"

enum {
    LONGEST_INSTRUCTION = 15,
    LONGEST_PROLOGUE = 256,
    FURTHEST_LOCAL_ENTRY = 512
};

static bool decode_at(const struct image *image, struct bytes code, uint64_t start,
                      uint64_t address, struct instruction *instruction)
{
    uint64_t offset = address - start;
    return offset < code.size &&
           image->arch->decode((struct bytes){code.data + offset, code.size - offset}, address,
                               instruction);
}

/* The instructions from `start` to the one at `last`, which may be the end of its segment. */
static struct bytes read_through(const struct image *image, struct arena *arena, uint64_t start,
                                 uint64_t last)
{
    struct bytes code = {0};
    for (size_t tail = LONGEST_INSTRUCTION; tail > 0 && code.size == 0; tail--)
        code = elf_file_read_code(&image->file, arena, start, last - start + tail);
    return code;
}

bool code_instruction_at(const struct image *image, uint64_t address,
                         struct instruction *instruction)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    return decode_at(image, read_through(image, &arena, address, address), address, address,
                     instruction);
}

uint64_t code_entry_of(Dwarf_Die *function)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    return dwarf_ranges(function, 0, &base, &start, &end) > 0 ? start : 0;
}

static uint64_t after_global_entry(const struct image *image, uint64_t start)
{
    const struct local_entries *entries = image->arch->local_entries;
    if (!entries)
        return start;
    const struct symbol *symbol = symbols_containing(&image->symbols, start, NULL);
    if (symbol && symbol->address == start && symbol->local_entry)
        return start + symbol->local_entry;
    /* The file may be stripped, and a linker script's alias has no offset. */
    CLEANUP(arena_deinit) struct arena arena = {0};
    return start + entries->from_code(read_through(image, &arena, start, start));
}

uint64_t code_local_entry(const struct image *image, uint64_t start)
{
    uint64_t checked = go_after_stack_check(image, start);
    return go_first_site(image, checked == start ? after_global_entry(image, start) : checked);
}

bool code_is_entry(const struct image *image, uint64_t start, uint64_t address)
{
    return address == start ||
           (address - start <= FURTHEST_LOCAL_ENTRY && address <= code_local_entry(image, start));
}

const char *code_uprobe_hazard(const struct image *image, uint64_t start, uint64_t address)
{
    struct instruction instruction;
    enum boundary boundary = boundary_check(image, start, address, &(struct neighbours){0});
    if (boundary == BOUNDARY_NO)
        return "the debug information points into the middle of an instruction";
    if (boundary == BOUNDARY_UNKNOWN || !code_instruction_at(image, address, &instruction))
        return "the code there cannot be decoded";
    return instruction.is_nop && address == start ? NULL : instruction.uprobe_hazard;
}

bool code_runs_once_per_call(const struct image *image, const struct symbol *function,
                             uint64_t address)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t start = go_after_stack_check(image, function->address);
    if (address < start)
        return false;
    struct bytes code =
        elf_file_read_code(&image->file, &arena, start, function->address + function->size - start);
    struct instruction instruction;
    for (uint64_t at = start; decode_at(image, code, start, at, &instruction);
         at += instruction.length) {
        if (!instruction.is_jump)
            continue;
        bool lands_early = instruction.jump_target >= start && instruction.jump_target <= address;
        if (at < address ? !lands_early : lands_early)
            return false;
    }
    return true;
}

static struct bytes read_start(const struct image *image, const struct symbol *function,
                               struct arena *arena)
{
    return elf_file_read_code(&image->file, arena, function->address,
                              SMALLER(function->size, (uint64_t)LONGEST_PROLOGUE));
}

uint64_t code_after_hooks(const struct image *image, const struct symbol *function)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct bytes code = read_start(image, function, &arena);
    struct instruction instruction;
    uint64_t at = code_local_entry(image, function->address);
    while (decode_at(image, code, function->address, at, &instruction) &&
           (instruction.is_nop || (instruction.is_call && image->arch->entry_frame_offset))) {
        at += instruction.length;
        /* Where calls push, an ordinary one cannot come this early: the stack is not aligned. */
        if (instruction.is_call)
            break;
    }
    return at;
}

uint64_t code_registers_taken_in(const struct image *image, const struct symbol *function)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct bytes code = read_start(image, function, &arena);
    struct instruction instruction;
    uint64_t taken = 0;
    uint64_t written = 0;
    for (uint64_t at = code_after_hooks(image, function);
         decode_at(image, code, function->address, at, &instruction) && instruction.falls_through &&
         !instruction.is_jump;
         at += instruction.length) {
        taken |= instruction.copied_registers & ~written;
        written |= instruction.written_registers;
    }
    return taken;
}
