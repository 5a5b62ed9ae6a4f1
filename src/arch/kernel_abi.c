#include "arch/kernel_abi.h"

#include <elf.h>
#include <string.h>

#include "arch/x86_64.h"
#include "base/attributes.h"

static const struct kernel_abi abis[] = {
    {
        .elf_machine = EM_X86_64,
        .machine = "x86_64",
        .landmark = "entry_SYSCALL_64",
        .wrapper_prefix = "__x64_",
        .call_registers = {X86_64_DI, X86_64_SI, X86_64_DX, X86_64_R10, X86_64_R8, X86_64_R9},
    },
    {
        .elf_machine = EM_AARCH64,
        .machine = "aarch64",
        .landmark = "__arm64_sys_read",
        .wrapper_prefix = "__arm64_",
        .call_registers = {0, 1, 2, 3, 4, 5},
    },
    {
        .elf_machine = EM_PPC64,
        .elf_flags = 2, /* ELFv2 */
        .machine = "ppc64le",
        .landmark = "system_call_common",
        /* The local entry is 8 bytes in. A leaf that needs no TOC starts with ftrace's two
         * instructions instead, which change no argument; the kernel lets nothing else be probed.
         */
        .function_other = 3 << STO_PPC64_LOCAL_BIT,
        .wrapper_prefix = "",
        .call_registers = {3, 4, 5, 6, 7, 8},
    },
};

const struct kernel_abi *kernel_abi_for_elf_machine(unsigned elf_machine)
{
    for (size_t i = 0; i < ARRAY_LENGTH(abis); i++) {
        if (abis[i].elf_machine == elf_machine)
            return &abis[i];
    }
    return NULL;
}

const struct kernel_abi *kernel_abi_for_machine(const char *machine)
{
    for (size_t i = 0; i < ARRAY_LENGTH(abis); i++) {
        if (strcmp(abis[i].machine, machine) == 0)
            return &abis[i];
    }
    return NULL;
}

const struct kernel_abi *kernel_abi_for_landmark(const char *symbol)
{
    for (size_t i = 0; i < ARRAY_LENGTH(abis); i++) {
        if (strcmp(abis[i].landmark, symbol) == 0)
            return &abis[i];
    }
    return NULL;
}
