/* The x86-64 table, and the functions that it is assembled from. */
#pragma once

#include "arch/arch.h"

/* DWARF's numbering, from the System V ABI. */
enum x86_64_register {
    X86_64_AX,
    X86_64_DX,
    X86_64_CX,
    X86_64_BX,
    X86_64_SI,
    X86_64_DI,
    X86_64_BP,
    X86_64_SP,
    X86_64_R8,
    X86_64_R9,
    X86_64_R10,
    X86_64_R11,
    X86_64_R12,
    X86_64_R13,
    X86_64_R14,
    X86_64_R15,
    X86_64_IP,
    X86_64_XMM0,
    X86_64_FLAGS = 49,
    X86_64_XMM31 = 82,
};

extern const struct arch arch_x86_64;

struct abi_slot x86_64_place_result(const struct abi_type *result);
void x86_64_place_parameters(const struct abi_type *result, const struct abi_type *parameters,
                             size_t count, struct abi_slot *slots);
bool x86_64_decode(struct bytes code, uint64_t address, struct instruction *instruction);
bool x86_64_decode_transfer(struct bytes code, uint64_t address, struct transfer *transfer);
size_t x86_64_find_branch(struct bytes code, size_t start, int64_t *distance);
unsigned x86_64_read_branch(struct bytes code, int64_t *distance);
