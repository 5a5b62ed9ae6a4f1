#include "arch/transfer.h"

#include "arch/arch.h"
#include "base/attributes.h"

struct term term_constant(uint64_t number)
{
    return (struct term){.base = TERM_NO_BASE, .offset = (int64_t)number};
}

void transfer_assign(struct transfer *transfer, struct term to, struct term from)
{
    transfer->assignments[transfer->assignment_count++] = (struct assignment){to, from};
    if (!to.size)
        transfer->spoiled_registers &= ~register_bit(to.base);
}

static struct term register_term(uint8_t number)
{
    return number == NO_REGISTER ? (struct term){.base = TERM_NO_BASE, .is_inexact = true}
                                 : (struct term){.base = number};
}

static void add_move(struct transfer *transfer, const struct move *move, uint8_t pointer)
{
    struct term place = register_term(move->base == NO_REGISTER ? pointer : move->base);
    place.offset = move->offset;
    place.size = move->kind == MOVE_COPY ? 0 : LARGER(move->size, 1);
    place.is_inexact |= move->base == NO_REGISTER || (move->kind == MOVE_COPY && move->size != 8);
    if (move->kind == MOVE_STORE)
        transfer_assign(transfer, place, register_term(move->value));
    else if (move->kind != MOVE_NONE)
        transfer_assign(transfer, register_term(move->value), place);
}

struct transfer transfer_of(const struct arch *arch, const struct instruction *instruction,
                            uint8_t pointer)
{
    uint64_t target = instruction->is_call ? instruction->call_target : instruction->jump_target;
    struct transfer transfer = {
        .length = instruction->length,
        .target = target ? term_constant(target) : register_term(pointer),
        .spoiled_registers = instruction->written_registers,
        .result_register = arch->argument_registers[0],
    };
    if (instruction->written_registers == UINT64_MAX)
        transfer.spoiled_registers =
            ~(arch->preserved_registers | register_bit(arch->stack_pointer));
    if (instruction->is_call)
        transfer.control = CONTROL_CALL;
    else if (target || instruction->is_indirect_jump)
        transfer.control = CONTROL_JUMP;
    else if (instruction->is_jump || !instruction->falls_through)
        transfer.control = CONTROL_RETURN;
    transfer.is_conditional = instruction->falls_through && (transfer.control == CONTROL_JUMP ||
                                                             transfer.control == CONTROL_RETURN);
    for (size_t i = 0; i < ARRAY_LENGTH(instruction->moves); i++)
        add_move(&transfer, &instruction->moves[i], pointer);
    return transfer;
}
