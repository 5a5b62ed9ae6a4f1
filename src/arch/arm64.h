/* The arm64 table, and the functions that it is assembled from. */
#pragma once

#include "arch/arch.h"

/* DWARF's numbering. x0 to x30 are 0 to 30. */
enum arm64_register {
    ARM64_X0,
    ARM64_FP = 29,
    ARM64_LR,
    ARM64_SP,
    ARM64_PC,
    ARM64_PSTATE, /* DWARF has no number for it, and compilers never use this one */
    ARM64_V0 = 64,
    ARM64_V31 = 95,
};

enum {
    ARM64_ARGUMENT_REGISTERS = 8 /* of each kind */
};

extern const struct arch arch_arm64;

struct abi_slot arm64_place_result(const struct abi_type *result);
void arm64_place_parameters(const struct abi_type *result, const struct abi_type *parameters,
                            size_t count, struct abi_slot *slots);
bool arm64_decode(struct bytes code, uint64_t address, struct instruction *instruction);
bool arm64_decode_transfer(struct bytes code, uint64_t address, struct transfer *transfer);
size_t arm64_find_branch(struct bytes code, size_t start, int64_t *distance);
