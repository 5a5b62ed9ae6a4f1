/* The A64 instructions that compute: which general registers each reads and writes, and whether
 * it only copies one. */
#include "arch/arm64_word.h"

static bool compute(struct instruction *instruction, uint8_t target, uint64_t sources)
{
    instruction->written_registers = register_bit(target);
    instruction->consumed_registers = sources;
    return true;
}

static bool copy(struct instruction *instruction, uint8_t target, uint8_t source, unsigned size,
                 int32_t offset)
{
    if (target == NO_REGISTER || source == NO_REGISTER)
        return compute(instruction, target, register_bit(source));
    instruction->moves[0] = (struct move){MOVE_COPY, target, source, (uint8_t)size, offset};
    instruction->written_registers = register_bit(target);
    instruction->copied_registers = offset ? 0 : register_bit(source);
    return true;
}

static uint64_t source(uint32_t word, enum arm64_field field)
{
    return register_bit(or_zero(word, field));
}

static unsigned operand_size(uint32_t word)
{
    return bit(word, 31) ? 8 : 4;
}

/* The forms that set the flags discard their result where the others write the stack pointer. */
static uint8_t target_of(uint32_t word, bool sets_flags)
{
    return sets_flags ? or_zero(word, RD) : or_stack(word, RD);
}

/* A mask or a field of the low 8, 16 or 32 bits is how a narrow number is copied. */
static bool take_field(uint32_t word, bool may_copy, uint8_t target,
                       struct instruction *instruction)
{
    unsigned width = bits(word, 15, 10) + 1;
    if (may_copy && bit(word, 22) == bit(word, 31) && bits(word, 21, 16) == 0 &&
        (width == 8 || width == 16 || width == 32))
        return copy(instruction, target, or_zero(word, RN), width / 8, 0);
    return compute(instruction, target, source(word, RN));
}

static bool add_immediate(uint32_t word, struct instruction *instruction)
{
    int32_t amount = (int32_t)bits(word, 21, 10) << (bit(word, 22) ? 12 : 0);
    return copy(instruction, target_of(word, bit(word, 29)), or_stack(word, RN), operand_size(word),
                bit(word, 30) ? -amount : amount);
}

bool arm64_describe_immediate(uint32_t word, struct instruction *instruction)
{
    unsigned operation = bits(word, 30, 29);
    switch (bits(word, 25, 23)) {
    case 0: /* adr, adrp */
    case 1:
        return compute(instruction, or_zero(word, RD), 0);
    case 2:
        return add_immediate(word, instruction);
    case 3: /* smax and its like, or addg and subg */
        return bit(word, 22)
                   ? compute(instruction, or_zero(word, RD), source(word, RN))
                   : compute(instruction, or_stack(word, RD), register_bit(or_stack(word, RN)));
    case 4: /* and, orr, eor, ands */
        return take_field(word, operation == 0 || operation == 3, target_of(word, operation == 3),
                          instruction);
    case 5: /* movn, movz, movk */
        return compute(instruction, or_zero(word, RD), operation == 3 ? source(word, RD) : 0);
    case 6: /* sbfm, bfm, ubfm */
        if (operation == 1)
            return compute(instruction, or_zero(word, RD), source(word, RD) | source(word, RN));
        return take_field(word, true, or_zero(word, RD), instruction);
    default: /* extr */
        return operation == 0 &&
               compute(instruction, or_zero(word, RD), source(word, RN) | source(word, RM));
    }
}

/* Those for tags and pointer signatures may name the stack pointer, and change Rd in place. */
static bool one_or_two_sources(uint32_t word, struct instruction *instruction)
{
    unsigned opcode = bits(word, 15, 10);
    uint64_t pointer = register_bit(or_stack(word, RN));
    if (bit(word, 30) && bits(word, 20, 16) == 0) /* rev, clz and their like */
        return compute(instruction, or_zero(word, RD), source(word, RN));
    if (bit(word, 30)) /* pacia to xpacd */
        return bits(word, 20, 16) == 1 && opcode <= 17 &&
               compute(instruction, or_zero(word, RD),
                       source(word, RD) | (opcode < 8 ? pointer : 0));
    if (opcode == 0 || opcode == 4 || opcode == 5 || opcode == 12) /* subp, irg, gmi, pacga */
        return compute(instruction, target_of(word, opcode != 4),
                       pointer | register_bit(or_stack(word, RM)));
    return compute(instruction, or_zero(word, RD), source(word, RN) | source(word, RM));
}

bool arm64_describe_arithmetic(uint32_t word, struct instruction *instruction)
{
    uint64_t both = source(word, RN) | source(word, RM);
    if ((word & 0x7fe0ffe0) == 0x2a0003e0) /* mov */
        return copy(instruction, or_zero(word, RD), or_zero(word, RM), operand_size(word), 0);
    if ((word & 0x1f200000) == 0x0b200000) /* add or sub of an extended register */
        return compute(instruction, target_of(word, bit(word, 29)),
                       register_bit(or_stack(word, RN)) | source(word, RM));
    if (!bit(word, 28)) /* logic, add or sub of a shifted register */
        return compute(instruction, or_zero(word, RD), both);
    if (bit(word, 24)) /* madd and its like */
        return compute(instruction, or_zero(word, RD), both | source(word, RA));
    switch (bits(word, 23, 21)) {
    case 0: /* adc, sbc */
        return bits(word, 15, 10) == 0 && compute(instruction, or_zero(word, RD), both);
    case 2: /* ccmp, ccmn */
        return compute(instruction, NO_REGISTER, bit(word, 11) ? source(word, RN) : both);
    case 4: /* csel and its like */
        return compute(instruction, or_zero(word, RD), both);
    case 6:
        return one_or_two_sources(word, instruction);
    default:
        return false;
    }
}

/* Only conversions and element moves touch a general register. */
bool arm64_describe_float(uint32_t word, struct instruction *instruction)
{
    bool reads;
    if ((word & 0x5f000000) == 0x1e000000 && (!bit(word, 21) || bits(word, 15, 10) == 0)) {
        unsigned opcode = bits(word, 18, 16);
        reads = opcode == 2 || opcode == 3 || opcode == 7; /* scvtf, ucvtf, fmov */
    } else if ((word & 0xbfe08400) == 0x0e000400 && bits(word, 14, 11) != 0) {
        reads = !bit(word, 13); /* dup and ins, as against smov and umov */
    } else {
        return true;
    }
    return reads ? compute(instruction, NO_REGISTER, source(word, RN))
                 : compute(instruction, or_zero(word, RD), 0);
}

/* SVE is not taken apart: any of its register fields may be a general register. */
bool arm64_describe_scalable(uint32_t word, struct instruction *instruction)
{
    uint64_t sources = register_bit(or_stack(word, RN)) | source(word, RM);
    if (bits(word, 31, 29) == 7)
        arm64_store_anywhere(instruction);
    if (bit(word, 31))
        return compute(instruction, NO_REGISTER, sources);
    if ((word & 0xffa0f000) == 0x04205000) /* addvl, addpl */
        return compute(instruction, or_stack(word, RD), register_bit(or_stack(word, RM)));
    return compute(instruction, or_zero(word, RD), sources | source(word, RD));
}
