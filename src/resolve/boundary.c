#include "resolve/boundary.h"

#include "image/extents.h"

enum {
    LONGEST_INSTRUCTION = 15
};

struct sweep {
    const struct arch *arch;
    struct bytes code;
    uint64_t start;
    bool *is_target; /* for each byte, of the jumps that were passed */
};

static bool decode(const struct sweep *sweep, size_t offset, struct instruction *instruction)
{
    return offset < sweep->code.size &&
           sweep->arch->decode((struct bytes){sweep->code.data + offset, sweep->code.size - offset},
                               sweep->start + offset, instruction);
}

/* What follows a jump may be data that it skips. It is, if it does not decode in step with the next
 * place that is jumped to. Returns where the instructions go on. */
static size_t skip_data(const struct sweep *sweep, size_t offset)
{
    size_t target = offset;
    while (target < sweep->code.size && !sweep->is_target[target])
        target++;
    size_t at = offset;
    struct instruction instruction = {0};
    while (target < sweep->code.size && at < target && decode(sweep, at, &instruction))
        at += instruction.length;
    /* One byte in is where old code jumps over a lock prefix. */
    bool skips_lock =
        at > target && instruction.may_be_refused && at - instruction.length + 1 == target;
    return target == sweep->code.size || at == target || skips_lock ? offset : target;
}

enum boundary boundary_check(const struct image *image, uint64_t start, uint64_t address,
                             struct neighbours *around)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t first;
    uint64_t end;
    if (address == start)
        return BOUNDARY_YES;
    if (!image_function_extent(image, address, &first, &end))
        end = address + LONGEST_INSTRUCTION;
    struct sweep sweep = {image->arch, elf_file_read_code(&image->file, &arena, start, end - start),
                          start, NULL};
    sweep.is_target = arena_alloc(&arena, sweep.code.size);
    size_t offset = 0;
    while (start + offset < address) {
        struct instruction instruction;
        if (!decode(&sweep, offset, &instruction))
            return BOUNDARY_UNKNOWN;
        if (instruction.is_jump && instruction.jump_target - start < sweep.code.size)
            sweep.is_target[instruction.jump_target - start] = true;
        around->before = start + offset;
        offset += instruction.length;
        offset = instruction.falls_through ? offset : skip_data(&sweep, offset);
    }
    around->after = start + offset;
    return around->after == address ? BOUNDARY_YES : BOUNDARY_NO;
}
