#include "arch/x86_64_moves.h"

uint8_t x86_64_register_number(ZydisRegister part)
{
    /* From the order of the encoding to DWARF's. From r8 on, they agree. */
    static const uint8_t first_eight[] = {X86_64_AX, X86_64_CX, X86_64_DX, X86_64_BX,
                                          X86_64_SP, X86_64_BP, X86_64_SI, X86_64_DI};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
        return NO_REGISTER;
    uint8_t number = (uint8_t)(whole - ZYDIS_REGISTER_RAX);
    return number < 8 ? first_eight[number] : number;
}

/* %ah and its like are not the low bits of their register. */
static uint8_t low_part_of(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        (operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH))
        return NO_REGISTER;
    return x86_64_register_number(operand->reg.value);
}

uint64_t x86_64_register_bit(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER
               ? register_bit(x86_64_register_number(operand->reg.value))
               : 0;
}

/* The register of an address that is just a register and an offset. */
static uint8_t plain_base(const ZydisDecodedInstruction *decoded,
                          const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || decoded->address_width != 64 ||
        operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT ||
        operand->mem.index != ZYDIS_REGISTER_NONE || operand->mem.segment == ZYDIS_REGISTER_FS ||
        operand->mem.segment == ZYDIS_REGISTER_GS)
        return NO_REGISTER;
    return x86_64_register_number(operand->mem.base);
}

static struct move access(enum move_kind kind, uint8_t value,
                          const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *memory)
{
    unsigned size = memory->size / 8;
    bool is_plain = size > 0 && size <= UINT8_MAX;
    return (struct move){kind, value, is_plain ? plain_base(decoded, memory) : NO_REGISTER,
                         (uint8_t)size, (int32_t)memory->mem.disp.value};
}

static bool describe_stack(const ZydisDecodedInstruction *decoded,
                           const ZydisDecodedOperand *operands, struct instruction *instruction)
{
    struct move *moves = instruction->moves;
    uint8_t value = low_part_of(&operands[0]);
    if (decoded->operand_width != 64)
        return false;
    if (decoded->meta.category == ZYDIS_CATEGORY_PUSH) {
        value = decoded->mnemonic == ZYDIS_MNEMONIC_PUSH ? value : NO_REGISTER;
        moves[0] = (struct move){MOVE_STORE, value, X86_64_SP, 8, -8};
        moves[1] = (struct move){MOVE_COPY, X86_64_SP, X86_64_SP, 8, -8};
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_POPFQ) {
        moves[0] = (struct move){MOVE_COPY, X86_64_SP, X86_64_SP, 8, 8};
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_POP && value != NO_REGISTER &&
               value != X86_64_SP) {
        moves[0] = (struct move){MOVE_LOAD, value, X86_64_SP, 8, 0};
        moves[1] = (struct move){MOVE_COPY, X86_64_SP, X86_64_SP, 8, 8};
        instruction->pops = true;
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        moves[0] = (struct move){MOVE_COPY, X86_64_SP, X86_64_BP, 8, 8};
        moves[1] = (struct move){MOVE_LOAD, X86_64_BP, X86_64_BP, 8, 0};
        instruction->pops = true;
    } else {
        return false;
    }
    return true;
}

/* A move that extends keeps the low bits, which is all that `size` promises. */
static struct move plain_move(const ZydisDecodedInstruction *decoded,
                              const ZydisDecodedOperand *operands)
{
    uint8_t target = low_part_of(&operands[0]);
    uint8_t source = low_part_of(&operands[1]);
    if (operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
        return access(MOVE_STORE, source, decoded, &operands[0]);
    if (operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY)
        return access(MOVE_LOAD, target, decoded, &operands[1]);
    return (struct move){MOVE_COPY, target, source, (uint8_t)(operands[1].size / 8), 0};
}

static struct move find_move(const ZydisDecodedInstruction *decoded,
                             const ZydisDecodedOperand *operands)
{
    uint8_t target = low_part_of(&operands[0]);
    int64_t step = operands[1].imm.value.s;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_MOVZX:
        return plain_move(decoded, operands);
    case ZYDIS_MNEMONIC_LEA:
        return (struct move){MOVE_COPY, target, plain_base(decoded, &operands[1]),
                             (uint8_t)(operands[0].size / 8), (int32_t)operands[1].mem.disp.value};
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        if (operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE || step <= INT32_MIN ||
            step > INT32_MAX)
            return (struct move){0};
        return (struct move){MOVE_COPY, target, target, (uint8_t)(operands[0].size / 8),
                             (int32_t)(decoded->mnemonic == ZYDIS_MNEMONIC_ADD ? step : -step)};
    default:
        return (struct move){0};
    }
}

static void describe_other(const ZydisDecodedInstruction *decoded,
                           const ZydisDecodedOperand *operands, struct instruction *instruction)
{
    for (const ZydisDecodedOperand *operand = operands; operand < operands + decoded->operand_count;
         operand++) {
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            instruction->consumed_registers |= x86_64_register_bit(operand);
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        if (plain_base(decoded, operand) == NO_REGISTER)
            instruction->consumed_registers |=
                register_bit(x86_64_register_number(operand->mem.base)) |
                register_bit(x86_64_register_number(operand->mem.index));
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            instruction->moves[0] = access(MOVE_STORE, NO_REGISTER, decoded, operand);
    }
}

void x86_64_describe_moves(const ZydisDecodedInstruction *decoded,
                           const ZydisDecodedOperand *operands, struct instruction *instruction)
{
    if (instruction->is_call || instruction->is_nop ||
        describe_stack(decoded, operands, instruction))
        return;
    struct move move = find_move(decoded, operands);
    if (move.kind != MOVE_NONE && move.value != NO_REGISTER && move.base != NO_REGISTER)
        instruction->moves[0] = move;
    else
        describe_other(decoded, operands, instruction);
}
