#include "arch/x86_64.h"

#include <elf.h>

#include "base/attributes.h"

static const struct arch_register registers[] = {
    [X86_64_R15] = {"r15", 0, false, NULL, "r15d"},
    [X86_64_R14] = {"r14", 8, false, NULL, "r14d"},
    [X86_64_R13] = {"r13", 16, false, NULL, "r13d"},
    [X86_64_R12] = {"r12", 24, false, NULL, "r12d"},
    [X86_64_BP] = {"bp", 32, false, "rbp", "ebp"},
    [X86_64_BX] = {"bx", 40, false, "rbx", "ebx"},
    [X86_64_R11] = {"r11", 48, false, NULL, "r11d"},
    [X86_64_R10] = {"r10", 56, false, NULL, "r10d"},
    [X86_64_R9] = {"r9", 64, true, NULL, "r9d"},
    [X86_64_R8] = {"r8", 72, true, NULL, "r8d"},
    [X86_64_AX] = {"ax", 80, false, "rax", "eax"},
    [X86_64_CX] = {"cx", 88, true, "rcx", "ecx"},
    [X86_64_DX] = {"dx", 96, true, "rdx", "edx"},
    [X86_64_SI] = {"si", 104, true, "rsi", "esi"},
    [X86_64_DI] = {"di", 112, true, "rdi", "edi"},
    [X86_64_IP] = {"ip", 128, false, "rip", "eip"},
    [X86_64_FLAGS] = {"flags", 144, false, "rflags", "eflags"},
    [X86_64_SP] = {"sp", 152, false, "rsp", "esp"},
};

static const unsigned go_registers[] = {X86_64_AX, X86_64_BX, X86_64_CX,  X86_64_DI, X86_64_SI,
                                        X86_64_R8, X86_64_R9, X86_64_R10, X86_64_R11};
static const unsigned argument_registers[] = {X86_64_DI, X86_64_SI, X86_64_DX,
                                              X86_64_CX, X86_64_R8, X86_64_R9};

const struct arch arch_x86_64 = {
    .elf_machine = EM_X86_64,
    .name = "x86_64",
    .multiarch = "x86_64-linux-gnu",
    .registers = registers,
    .register_count = ARRAY_LENGTH(registers),
    .stack_pointer = X86_64_SP,
    .frame_pointer = X86_64_BP,
    .instruction_pointer = X86_64_IP,
    .return_address = X86_64_IP,
    .extra_unwind_register = X86_64_BX, /* the dynamic loader's trampoline keeps its frame there */
    .return_address_offset = -8,
    .return_address_carrier = NO_REGISTER,
    .first_float_register = X86_64_XMM0,
    .last_float_register = X86_64_XMM31,
    .argument_registers = argument_registers,
    .argument_register_count = ARRAY_LENGTH(argument_registers),
    .result_address_register = X86_64_DI,
    .go = {go_registers, ARRAY_LENGTH(go_registers), .float_count = 15, .goroutine = X86_64_R14},
    .argument_bits = 32,
    .char_is_signed = true,
    .long_double_bits = 80,
    .preserved_registers = 1 << X86_64_BX | 1 << X86_64_BP | 1 << X86_64_R12 | 1 << X86_64_R13 |
                           1 << X86_64_R14 | 1 << X86_64_R15,
    .red_zone = 128,
    .entry_frame_offset = 8,
    .entry_hook = "__fentry__",
    .instruction_alignment = 1,
    .relocations = {R_X86_64_RELATIVE, R_X86_64_64, R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT},
    .kernel_address_bit = 63,
    .kernel_anchor = "_text",
    .place_parameters = x86_64_place_parameters,
    .place_result = x86_64_place_result,
    .decode = x86_64_decode,
    .decode_transfer = x86_64_decode_transfer,
    .find_branch = x86_64_find_branch,
    .read_branch = x86_64_read_branch,
};
