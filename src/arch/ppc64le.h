/* The table for little-endian 64-bit PowerPC with the ELFv2 ABI, and the functions that it is
 * assembled from. */
#pragma once

#include "arch/arch.h"

/* DWARF's numbering, from the ELFv2 ABI. General registers have their own numbers. */
enum ppc64le_register {
    PPC64LE_SP = 1,
    PPC64LE_TOC = 2,
    PPC64LE_R3 = 3,
    PPC64LE_R12 = 12,
    PPC64LE_R31 = 31,
    PPC64LE_F0 = 32,
    PPC64LE_CR = 64,
    PPC64LE_LINK = 65,
    PPC64LE_CTR = 66,
    PPC64LE_NIP = 67, /* reserved in the ABI */
    PPC64LE_XER = 76,
    PPC64LE_V31 = 1155, /* as gcc counts; clang's vector registers end at 108 */
};

enum {
    PPC64LE_ARGUMENT_REGISTERS = 8,
    /* From the frame address. The area has a word for each argument, even one in a register. */
    PPC64LE_PARAMETER_AREA = 32,
};

extern const struct arch arch_ppc64le;

struct abi_slot ppc64le_place_result(const struct abi_type *result);
void ppc64le_place_parameters(const struct abi_type *result, const struct abi_type *parameters,
                              size_t count, struct abi_slot *slots);
bool ppc64le_decode(struct bytes code, uint64_t address, struct instruction *instruction);
bool ppc64le_decode_transfer(struct bytes code, uint64_t address, struct transfer *transfer);
size_t ppc64le_find_branch(struct bytes code, size_t start, int64_t *distance);
