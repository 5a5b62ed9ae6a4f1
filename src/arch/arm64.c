#include "arch/arm64.h"

#include <elf.h>

#include "base/attributes.h"

#define GENERAL(number, other_name)                                                                \
    [number] = {"x" #number, 8 * (number), (number) < ARM64_ARGUMENT_REGISTERS, other_name,        \
                "w" #number}
#define X(number) GENERAL(number, NULL)

/* clang-format off */
static const struct arch_register registers[] = {
    X(0),  X(1),  X(2),  X(3),  X(4),  X(5),  X(6),  X(7),  X(8),  X(9),
    X(10), X(11), X(12), X(13), X(14), X(15), X(16), X(17), X(18), X(19),
    X(20), X(21), X(22), X(23), X(24), X(25), X(26), X(27), X(28),
    GENERAL(29, "fp"),
    GENERAL(30, "lr"),
    [ARM64_SP] = {"sp", 248, false, NULL, "wsp"},
    [ARM64_PC] = {"pc", 256, false, NULL, NULL},
    [ARM64_PSTATE] = {"pstate", 264, false, NULL, NULL},
};
/* clang-format on */

static const unsigned go_registers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const unsigned argument_registers[ARM64_ARGUMENT_REGISTERS] = {0, 1, 2, 3, 4, 5, 6, 7};

const struct arch arch_arm64 = {
    .elf_machine = EM_AARCH64,
    .name = "arm64",
    .multiarch = "aarch64-linux-gnu",
    .registers = registers,
    .register_count = ARRAY_LENGTH(registers),
    .stack_pointer = ARM64_SP,
    .frame_pointer = ARM64_FP,
    .instruction_pointer = ARM64_PC,
    .return_address = ARM64_LR,
    .extra_unwind_register = ARM64_LR,
    /* A program has larger addresses only if it asks for each. */
    .return_address_mask = (UINT64_C(1) << 48) - 1,
    .first_float_register = ARM64_V0,
    .last_float_register = ARM64_V31,
    .argument_registers = argument_registers,
    .argument_register_count = ARRAY_LENGTH(argument_registers),
    .result_address_register = 8,
    .go = {go_registers, ARRAY_LENGTH(go_registers), .float_count = 16, .stack_offset = 8,
           .goroutine = 28, .restart_scratch = UINT64_C(1) << 27},
    .argument_bits = 32,
    .long_double_bits = 128,
    .preserved_registers = UINT64_C(0x7ff) << 19, /* x19 to x29 */
    .instruction_alignment = 4,
    .has_reservations = true,
    .relocations = {R_AARCH64_RELATIVE, R_AARCH64_ABS64, R_AARCH64_GLOB_DAT, R_AARCH64_JUMP_SLOT},
    /* The byte above it is a tag, which may have any value. */
    .kernel_address_bit = 55,
    /* `_text` lies before it, outside what kallsyms lists unless it lists data too. */
    .kernel_anchor = "_stext",
    .place_parameters = arm64_place_parameters,
    .place_result = arm64_place_result,
    .decode = arm64_decode,
    .decode_transfer = arm64_decode_transfer,
    .find_branch = arm64_find_branch,
};
