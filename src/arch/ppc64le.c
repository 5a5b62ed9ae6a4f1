#include "arch/ppc64le.h"

#include <elf.h>

#include "arch/word.h"
#include "base/attributes.h"

#define GPR(n) [n] = {"gpr" #n, 8 * (n), (n) >= 3 && (n) <= 10, "r" #n, NULL}

/* clang-format off */
static const struct arch_register registers[] = {
    GPR(0), GPR(1), GPR(2), GPR(3), GPR(4), GPR(5), GPR(6), GPR(7),
    GPR(8), GPR(9), GPR(10), GPR(11), GPR(12), GPR(13), GPR(14), GPR(15),
    GPR(16), GPR(17), GPR(18), GPR(19), GPR(20), GPR(21), GPR(22), GPR(23),
    GPR(24), GPR(25), GPR(26), GPR(27), GPR(28), GPR(29), GPR(30), GPR(31),
    [PPC64LE_NIP] = {"nip", 256, false, "pc", NULL},
    [PPC64LE_CTR] = {"ctr", 280, false, NULL, NULL},
    [PPC64LE_LINK] = {"link", 288, false, "lr", NULL},
    [PPC64LE_XER] = {"xer", 296, false, NULL, NULL},
    [PPC64LE_CR] = {"ccr", 304, false, "cr", NULL},
};
/* clang-format on */

static const unsigned go_registers[] = {3, 4, 5, 6, 7, 8, 9, 10, 14, 15, 16, 17};
static const unsigned argument_registers[PPC64LE_ARGUMENT_REGISTERS] = {3, 4, 5, 6, 7, 8, 9, 10};

/* 1 means one entry that does not keep r2, and 7 is reserved. */
static unsigned local_entry_from_symbol(unsigned st_other)
{
    unsigned power = (st_other & STO_PPC64_LOCAL_MASK) >> STO_PPC64_LOCAL_BIT;
    return power >= 2 && power <= 6 ? 1U << power : 0;
}

/* The three ways in which a global entry finds the TOC. */
static unsigned local_entry_from_code(struct bytes code)
{
    uint32_t first;
    uint32_t second;
    if (!word_read(code, 0, &first) || !word_read(code, WORD_LENGTH, &second))
        return 0;
    bool adds = (first >> 16 == 0x3c4c || first >> 16 == 0x3c40) && /* addis r2,r12 or lis r2 */
                second >> 16 == 0x3842;                             /* addi r2,r2 */
    bool loads = first == 0xe84cfff8 && second == 0x7c426214; /* ld r2,-8(r12); add r2,r2,r12 */
    return adds || loads ? 2 * WORD_LENGTH : 0;
}

static const struct local_entries local_entries = {
    .from_symbol = local_entry_from_symbol,
    .from_code = local_entry_from_code,
    .address_register = PPC64LE_R12,
};

const struct arch arch_ppc64le = {
    .elf_machine = EM_PPC64,
    .name = "ppc64le",
    .multiarch = "powerpc64le-linux-gnu",
    .registers = registers,
    .register_count = ARRAY_LENGTH(registers),
    .stack_pointer = PPC64LE_SP,
    .frame_pointer = PPC64LE_R31,
    .instruction_pointer = PPC64LE_NIP,
    .return_address = PPC64LE_LINK,
    .extra_unwind_register = PPC64LE_LINK,
    .return_address_offset = 16,
    .return_address_carrier = 0,
    .first_float_register = PPC64LE_F0,
    .last_float_register = PPC64LE_V31,
    .argument_registers = argument_registers,
    .argument_register_count = ARRAY_LENGTH(argument_registers),
    .result_address_register = 3,
    .go = {go_registers, ARRAY_LENGTH(go_registers), .float_count = 12, .stack_offset = 32,
           .goroutine = 30},
    .argument_bits = 64,
    .stack_arguments_offset = PPC64LE_PARAMETER_AREA + 8 * PPC64LE_ARGUMENT_REGISTERS,
    .preserved_registers = 0xffffc000, /* r14 to r31 */
    .red_zone = 288,
    .kernel_red_zone = 288,
    .local_entries = &local_entries,
    .entry_hook = "_mcount",
    .call_trailer = WORD_LENGTH, /* room for the linker to restore r2 */
    .instruction_alignment = WORD_LENGTH,
    .has_reservations = true,
    .relocations = {R_PPC64_RELATIVE, R_PPC64_ADDR64, R_PPC64_GLOB_DAT, R_PPC64_JMP_SLOT},
    .kernel_address_bit = 63,
    .kernel_anchor = "_text",
    .place_parameters = ppc64le_place_parameters,
    .place_result = ppc64le_place_result,
    .decode = ppc64le_decode,
    .decode_transfer = ppc64le_decode_transfer,
    .find_branch = ppc64le_find_branch,
};
