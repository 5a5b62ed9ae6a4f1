/* What Linux does in its own way on each architecture, and its symbols alone do not show: how it is
 * told from the others, and how a system call reaches its function. */
#pragma once

#include <stdint.h>

enum {
    SYSTEM_CALL_ARGUMENTS = 6
};

struct kernel_abi {
    unsigned elf_machine;
    unsigned elf_flags;
    const char *machine;  /* as uname -m prints it */
    const char *landmark; /* a function that only this architecture's kernels have */
    /* The st_other of a function that the kernel lets one probe. */
    uint8_t function_other;
    const char *wrapper_prefix; /* in front of sys_NAME */
    /* The DWARF numbers of the registers that a system call's arguments come in. */
    uint8_t call_registers[SYSTEM_CALL_ARGUMENTS];
};

/* Each is NULL if no architecture has it. */
const struct kernel_abi *kernel_abi_for_elf_machine(unsigned elf_machine);
const struct kernel_abi *kernel_abi_for_machine(const char *machine);
const struct kernel_abi *kernel_abi_for_landmark(const char *symbol);
