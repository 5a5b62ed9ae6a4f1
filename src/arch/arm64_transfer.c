/* Adds to the decoder's moves what following an address needs besides: constants, choices and
 * traps. */
#include "arch/arm64_word.h"

static struct term operand(uint32_t word, enum arm64_field field)
{
    uint8_t number = or_zero(word, field);
    return number == NO_REGISTER ? term_constant(0) : (struct term){.base = number};
}

static void describe_number(uint32_t word, uint64_t address, struct transfer *transfer)
{
    struct term target = operand(word, RD);
    if ((word & 0x1f000000) == 0x10000000) { /* adr, adrp */
        uint64_t distance = (uint64_t)signed_bits(word, 23, 5) << 2 | bits(word, 30, 29);
        uint64_t sum = bit(word, 31) ? ((address >> 12) + distance) << 12 : address + distance;
        transfer_assign(transfer, target, term_constant(sum));
        transfer->builds_address = true;
    } else if ((word & 0x7f800000) == 0x52800000) { /* movz */
        uint64_t number = (uint64_t)bits(word, 20, 5) << 16 * bits(word, 22, 21);
        transfer_assign(transfer, target, term_constant(number));
    } else if ((word & 0xffe00c00) == 0x9a800000) { /* csel */
        transfer_assign(transfer, target, operand(word, RN));
        transfer_assign(transfer, target, operand(word, RM));
        transfer->is_choice = true;
    }
}

bool arm64_decode_transfer(struct bytes code, uint64_t address, struct transfer *transfer)
{
    struct instruction instruction;
    uint32_t word;
    if (!word_read(code, 0, &word) || !arm64_decode(code, address, &instruction))
        return false;
    *transfer = transfer_of(&arch_arm64, &instruction, or_stack(word, RN));
    if ((word & 0xffe0001f) == 0xd4200000 || word >> 16 == 0) /* brk, udf */
        transfer->control = CONTROL_TRAP;
    else if (or_zero(word, RD) != NO_REGISTER)
        describe_number(word, address, transfer);
    return true;
}
