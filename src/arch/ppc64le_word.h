/* The fields of a Power instruction, and what it does to general registers and memory. The layouts
 * are those of Power ISA 3.1, which numbers bits from the other end. */
#pragma once

#include "arch/ppc64le.h"
#include "arch/word.h"

enum ppc64le_opcode {
    OP_ILLEGAL = 0,
    OP_PREFIX = 1,
    OP_TDI = 2,
    OP_TWI = 3,
    OP_VECTOR = 4,
    OP_ADDI = 14,
    OP_ADDIS = 15,
    OP_BC = 16,
    OP_SC = 17,
    OP_B = 18,
    OP_CONTROL = 19,
    OP_RLWINM = 21,
    OP_ORI = 24,
    OP_ROTATE = 30,
    OP_EXTENDED = 31,
    OP_LD = 58,
    OP_SCALAR = 60,
    OP_STD = 62,
};

/* Where the register fields begin. An instruction that reads RT calls it RS. */
enum ppc64le_field {
    RB = 11,
    RA = 16,
    RT = 21,
};

static inline unsigned opcode_of(uint32_t word)
{
    return word >> 26;
}

static inline unsigned extended_opcode_of(uint32_t word)
{
    return bits(word, 10, 1);
}

static inline uint8_t register_in(uint32_t word, enum ppc64le_field field)
{
    return (uint8_t)bits(word, field + 4, field);
}

/* For anything but a branch. What is not known is taken to write memory and every register but the
 * stack pointer. `suffix` is the word after a prefix. */
void ppc64le_describe_effects(uint32_t word, uint32_t suffix, struct instruction *instruction);
