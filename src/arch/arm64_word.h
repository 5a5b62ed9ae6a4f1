/* The fields of an A64 instruction, and the decoders of its groups. The layouts are those of the
 * encoding index in Arm's Architecture Reference Manual. */
#pragma once

#include "arch/arm64.h"
#include "arch/word.h"
#include "base/attributes.h"

/* Where the register fields begin. Loads and stores call them Rt, Rn, Rt2 and Rs. */
enum arm64_field {
    RD = 0,
    RN = 5,
    RA = 10,
    RM = 16,
};

/* Each instruction says whether 31 in a field is the stack pointer or the number zero. */
static inline uint8_t or_stack(uint32_t word, enum arm64_field field)
{
    return (uint8_t)bits(word, field + 4, field);
}

static inline uint8_t or_zero(uint32_t word, enum arm64_field field)
{
    return or_stack(word, field) == ARM64_SP ? NO_REGISTER : or_stack(word, field);
}

/* Each adds the effects on general registers and memory, or says that it does not know `word`. */
bool arm64_describe_immediate(uint32_t word, struct instruction *instruction);
bool arm64_describe_arithmetic(uint32_t word, struct instruction *instruction);
bool arm64_describe_float(uint32_t word, struct instruction *instruction);
bool arm64_describe_scalable(uint32_t word, struct instruction *instruction);
bool arm64_describe_memory(uint32_t word, struct instruction *instruction);

/* For a store whose place or size is not followed. */
void arm64_store_anywhere(struct instruction *instruction);
