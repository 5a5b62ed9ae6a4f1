/* How an x86-64 instruction moves data between registers and memory. Private to the decoder. */
#pragma once

#include <Zydis/Zydis.h>

#include "arch/x86_64.h"

/* DWARF's number for the general register that holds `part`, or NO_REGISTER. */
uint8_t x86_64_register_number(ZydisRegister part);
/* 0 for anything but a general register. */
uint64_t x86_64_register_bit(const ZydisDecodedOperand *operand);

void x86_64_describe_moves(const ZydisDecodedInstruction *decoded,
                           const ZydisDecodedOperand *operands, struct instruction *instruction);
