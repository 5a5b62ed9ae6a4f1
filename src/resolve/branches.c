#include "resolve/branches.h"

#include "resolve/code.h"
#include "resolve/unwind.h"

enum {
    LONGEST_STUB = 3, /* in instructions, up to its jump */
};

bool code_transfer_at(const struct image *image, const struct step *step, struct transfer *transfer)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    return image->arch->decode_transfer(
        elf_file_read_code(&image->file, &arena, step->address, step->instruction.length),
        step->address, transfer);
}

static uint64_t slot_of(const struct image *image, const struct step *step)
{
    struct transfer transfer;
    bool is_fixed = code_transfer_at(image, step, &transfer) &&
                    transfer.target.base == TERM_NO_BASE && transfer.target.size &&
                    !transfer.target.is_inexact;
    return is_fixed ? (uint64_t)transfer.target.offset : 0;
}

uint64_t branch_slot(const struct image *image, const struct step *branch)
{
    struct step step = {.address =
                            branch->instruction.jump_target | branch->instruction.call_target};
    if (!step.address)
        return slot_of(image, branch);
    for (int i = 0; i < LONGEST_STUB && code_instruction_at(image, step.address, &step.instruction);
         i++, step.address += step.instruction.length) {
        if (!step.instruction.is_nop)
            return step.instruction.is_indirect_jump ? slot_of(image, &step) : 0;
    }
    return 0;
}

bool branch_is_tail_call(const struct image *image, const struct step *step)
{
    return (step->instruction.jump_target && step->target == FLOW_NONE) ||
           (step->instruction.is_indirect_jump && !unwind_has_frame(image, step->address));
}
