/* An x86-64 instruction as a transfer of whole words, by way of Zydis. */
#include "arch/transfer.h"

#include "arch/x86_64_moves.h"

#define BIT(number) (UINT64_C(1) << (number))
/* 0xf00 is r8 to r11. */
#define CALLER_SAVED                                                                               \
    (BIT(X86_64_AX) | BIT(X86_64_CX) | BIT(X86_64_DX) | BIT(X86_64_SI) | BIT(X86_64_DI) | 0xf00)

static const struct term unknown = {.base = TERM_NO_BASE, .is_inexact = true};

struct decoding {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t next;
};

static struct term register_term(ZydisRegister name)
{
    uint8_t number = x86_64_register_number(name);
    if (number == NO_REGISTER)
        return unknown;
    return (struct term){.base = number,
                         .is_inexact = ZydisRegisterGetClass(name) != ZYDIS_REGCLASS_GPR64};
}

static struct term memory_term(const struct decoding *decoding, const ZydisDecodedOperand *operand)
{
    struct term term = {.base = TERM_NO_BASE};
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        term.offset = (int64_t)decoding->next;
    else if (operand->mem.base != ZYDIS_REGISTER_NONE)
        term = register_term(operand->mem.base);
    term.offset = (int64_t)((uint64_t)term.offset + (uint64_t)operand->mem.disp.value);
    term.is_inexact |= operand->mem.index != ZYDIS_REGISTER_NONE ||
                       operand->mem.segment == ZYDIS_REGISTER_FS ||
                       operand->mem.segment == ZYDIS_REGISTER_GS ||
                       decoding->instruction.meta.category == ZYDIS_CATEGORY_STRINGOP;
    if (operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN)
        term.size = operand->size < 8 ? 1 : operand->size / 8;
    return term;
}

static struct term operand_term(const struct decoding *decoding, size_t index)
{
    const ZydisDecodedOperand *operand = &decoding->operands[index];
    switch (operand->type) {
    case ZYDIS_OPERAND_TYPE_REGISTER:
        return register_term(operand->reg.value);
    case ZYDIS_OPERAND_TYPE_MEMORY:
        return memory_term(decoding, operand);
    case ZYDIS_OPERAND_TYPE_IMMEDIATE:
        return (struct term){.base = TERM_NO_BASE,
                             .offset = (int64_t)(operand->imm.value.u +
                                                 (operand->imm.is_relative ? decoding->next : 0))};
    default:
        return unknown;
    }
}

static struct term stack_term(int64_t offset, unsigned size)
{
    return (struct term){.base = X86_64_SP, .offset = offset, .size = size};
}

static bool describe_copy(const struct decoding *decoding, struct term from,
                          struct transfer *transfer)
{
    struct term to = operand_term(decoding, 0);
    unsigned width = decoding->instruction.operand_width;
    bool is_constant = from.base == TERM_NO_BASE && !from.size;
    /* Writing half of a register clears the other half. */
    if (width == 32 && !to.size && is_constant) {
        to.is_inexact = false;
        from.offset = (uint32_t)from.offset;
    } else if (width != 64) {
        return false;
    }
    if (to.base == TERM_NO_BASE && !to.size)
        return false;
    transfer_assign(transfer, to, from);
    return true;
}

static bool describe_sum(const struct decoding *decoding, struct transfer *transfer)
{
    struct term sum = operand_term(decoding, 0);
    if (sum.size || decoding->operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return false;
    sum.offset = decoding->operands[1].imm.value.s;
    if (decoding->instruction.mnemonic == ZYDIS_MNEMONIC_SUB)
        sum.offset = -sum.offset;
    return describe_copy(decoding, sum, transfer);
}

static bool describe_data(const struct decoding *decoding, struct transfer *transfer)
{
    const ZydisDecodedOperand *operands = decoding->operands;
    if (decoding->instruction.meta.category == ZYDIS_CATEGORY_CMOV) {
        transfer->is_conditional = describe_copy(decoding, operand_term(decoding, 1), transfer);
        return transfer->is_conditional;
    }
    switch (decoding->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_LEA:
        return describe_copy(decoding, operand_term(decoding, 1), transfer);
    case ZYDIS_MNEMONIC_XOR:
        return operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
               operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
               operands[0].reg.value == operands[1].reg.value &&
               describe_copy(decoding, (struct term){.base = TERM_NO_BASE}, transfer);
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        return describe_sum(decoding, transfer);
    default:
        return false;
    }
}

static bool describe_stack(const struct decoding *decoding, struct transfer *transfer)
{
    if (decoding->instruction.operand_width != 64)
        return false;
    switch (decoding->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
        transfer_assign(transfer, stack_term(-8, 8), operand_term(decoding, 0));
        transfer_assign(transfer, stack_term(0, 0), stack_term(-8, 0));
        return true;
    case ZYDIS_MNEMONIC_POP:
        transfer_assign(transfer, stack_term(0, 0), stack_term(8, 0));
        transfer_assign(transfer, operand_term(decoding, 0), stack_term(-8, 8));
        return true;
    case ZYDIS_MNEMONIC_LEAVE:
        transfer_assign(transfer, stack_term(0, 0), (struct term){.base = X86_64_BP, .offset = 8});
        transfer_assign(transfer, (struct term){.base = X86_64_BP}, stack_term(-8, 8));
        return true;
    default:
        return false;
    }
}

static bool describe_control(const struct decoding *decoding, struct transfer *transfer)
{
    ZydisInstructionCategory category = decoding->instruction.meta.category;
    ZydisMnemonic mnemonic = decoding->instruction.mnemonic;
    if (category == ZYDIS_CATEGORY_CALL) {
        transfer->control = CONTROL_CALL;
        transfer->spoiled_registers = CALLER_SAVED;
    } else if (category == ZYDIS_CATEGORY_RET) {
        transfer->control = CONTROL_RETURN;
    } else if (category == ZYDIS_CATEGORY_COND_BR || mnemonic == ZYDIS_MNEMONIC_JMP) {
        transfer->control = CONTROL_JUMP;
        transfer->is_conditional = category == ZYDIS_CATEGORY_COND_BR;
    } else if (mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_HLT ||
               mnemonic == ZYDIS_MNEMONIC_INT3) {
        transfer->control = CONTROL_TRAP;
    } else {
        return false;
    }
    if (transfer->control == CONTROL_CALL || transfer->control == CONTROL_JUMP)
        transfer->target = operand_term(decoding, 0);
    return true;
}

static void describe_other(const struct decoding *decoding, struct transfer *transfer)
{
    if (decoding->instruction.meta.category == ZYDIS_CATEGORY_SYSCALL)
        transfer->spoiled_registers = CALLER_SAVED;
    for (size_t i = 0; i < decoding->instruction.operand_count; i++) {
        if (!(decoding->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        struct term written = operand_term(decoding, i);
        if (written.size && transfer->assignment_count < 2)
            transfer_assign(transfer, written, unknown);
        else if (!written.size && written.base != TERM_NO_BASE)
            transfer->spoiled_registers |= register_bit(written.base);
    }
}

bool x86_64_decode_transfer(struct bytes code, uint64_t address, struct transfer *transfer)
{
    ZydisDecoder decoder;
    struct decoding decoding;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &decoding.instruction,
                                           decoding.operands)))
        return false;
    decoding.next = address + decoding.instruction.length;
    *transfer =
        (struct transfer){.length = decoding.instruction.length, .result_register = X86_64_AX};
    if (!describe_control(&decoding, transfer) && !describe_data(&decoding, transfer) &&
        !describe_stack(&decoding, transfer))
        describe_other(&decoding, transfer);
    return true;
}
