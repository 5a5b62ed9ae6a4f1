/* Everything that differs between processors, as one table each. The table is picked by the ELF
 * machine number at run time, so any host can resolve the files of any architecture. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/convention.h"
#include "base/reader.h"

/* A register that a BPF program can read. */
struct arch_register {
    const char *name;       /* as tracefs spells it */
    uint16_t saved_offset;  /* in the kernel's struct pt_regs */
    bool carries_arguments; /* in the C calling convention */
};

struct instruction {
    unsigned length;
    bool is_jump; /* to a fixed address; calls do not count */
    uint64_t jump_target;
    /* Why a uprobe here would change what the program does; NULL when it is safe. */
    const char *uprobe_hazard;
};

struct arch {
    const char *name;
    unsigned elf_machine;

    /* Registers go by their DWARF numbers. */
    const struct arch_register *registers;
    unsigned register_count;
    unsigned stack_pointer;
    unsigned frame_pointer;
    unsigned instruction_pointer;
    unsigned first_float_register;
    unsigned last_float_register;

    /* At a function's first instruction, the frame address is the stack pointer plus this. */
    unsigned entry_frame_offset;
    /* This bit is set in kernel addresses and clear in user addresses. */
    unsigned kernel_address_bit;
    /* Kernel sites count from this symbol, so that neither KASLR nor a duplicated name matters. */
    const char *kernel_anchor;

    /* Fills one slot for each parameter. */
    void (*place_parameters)(const struct abi_type *result, const struct abi_type *parameters,
                             size_t count, struct abi_slot *slots);
    /* Decodes the first instruction of `code`, which is at `address`. */
    bool (*decode)(struct bytes code, uint64_t address, struct instruction *instruction);
};

/* NULL for a machine that has no table. */
const struct arch *arch_for_machine(unsigned elf_machine);
