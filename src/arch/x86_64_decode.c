/* What the resolver needs to know about an x86-64 instruction, by way of Zydis. */
#include "arch/x86_64.h"

#include <string.h>

#include "arch/x86_64_moves.h"
#include "base/attributes.h"

/* arch/x86/kernel/uprobes.c picks its emulation and fix-ups by the opcode byte, and overlooks a
 * VEX or EVEX prefix. It runs `vmovd %xmm0,%eax` (7e) as `jle`, so the instruction is skipped. */
static bool is_mistaken_for_branch(const ZydisDecodedInstruction *decoded)
{
    if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        return false;
    switch (decoded->opcode) {
    case 0x0f: /* the escape to long jumps */
    case 0x90: /* nop */
    case 0x9a: /* far call */
    case 0x9d: /* popf */
    case 0xc2: /* returns */
    case 0xc3:
    case 0xca:
    case 0xcb:
    case 0xe8: /* call and jumps */
    case 0xe9:
    case 0xea:
    case 0xeb:
    case 0xff:
        return true;
    default: /* short conditional jumps */
        return decoded->opcode >= 0x70 && decoded->opcode <= 0x7f;
    }
}

/* The kernel runs a probed instruction as a copy, elsewhere, with single-stepping on. */
static const char *uprobe_hazard(const ZydisDecodedInstruction *decoded)
{
    if (is_mistaken_for_branch(decoded))
        return "the kernel would run this AVX instruction as a branch";
    if (decoded->meta.category == ZYDIS_CATEGORY_SYSCALL ||
        decoded->meta.category == ZYDIS_CATEGORY_INTERRUPT)
        return "a probe on a system call or trap instruction can crash the program";
    if (decoded->mnemonic == ZYDIS_MNEMONIC_PUSHF || decoded->mnemonic == ZYDIS_MNEMONIC_PUSHFQ ||
        decoded->mnemonic == ZYDIS_MNEMONIC_XBEGIN)
        return "this instruction would act differently under a probe";
    if (decoded->attributes &
        (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
        return "a probe on a rep instruction would fire at each repetition";
    /* Kernels that optimise uprobes turn this nop into a call, which pushes onto the red zone. */
    if (decoded->mnemonic == ZYDIS_MNEMONIC_NOP && decoded->length == 5)
        return "a probe on this nop can overwrite the function's local variables";
    return NULL;
}

/* The kernel refuses a lock or an obsolete segment prefix. Linux 6.1 also looks an AVX opcode up
 * among the one-byte ones, and refuses those that would be port I/O or invalid there. */
static bool may_be_refused(const ZydisDecodedInstruction *decoded)
{
    static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0xf0};
    static const uint8_t opcodes[] = {0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f, 0x27, 0x2f, 0x37,
                                      0x3f, 0x60, 0x61, 0x62, 0x6c, 0x6d, 0x6e, 0x6f, 0x82, 0xcc,
                                      0xcd, 0xce, 0xcf, 0xd4, 0xd5, 0xd6, 0xe4, 0xe5, 0xe6, 0xe7,
                                      0xec, 0xed, 0xee, 0xef, 0xf1, 0xf4, 0xfa, 0xfb};
    for (size_t i = 0; i < decoded->raw.prefix_count; i++) {
        if (memchr(prefixes, decoded->raw.prefixes[i].value, sizeof prefixes))
            return true;
    }
    return decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
           memchr(opcodes, decoded->opcode, sizeof opcodes);
}

static struct flag_test jump_condition(const ZydisDecodedInstruction *decoded)
{
    enum {
        CF = 1 << 0,
        PF = 1 << 2,
        ZF = 1 << 6,
        SF = 1 << 7,
        OF = 1 << 11
    };
    /* In opcode order: jo, jb, je, jbe, js, jp, jl, jle. Each is followed by its opposite. */
    static const struct flag_test tests[] = {
        {.any = OF}, {.any = CF}, {.any = ZF},         {.any = CF | ZF},
        {.any = SF}, {.any = PF}, {.differ = SF | OF}, {.any = ZF, .differ = SF | OF},
    };
    unsigned family = decoded->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70;
    if ((decoded->opcode & 0xf0) != family)
        return (struct flag_test){0};
    struct flag_test test = tests[(decoded->opcode & 0xf) / 2];
    test.source = X86_64_FLAGS;
    test.negated = decoded->opcode & 1;
    return test;
}

static void describe_flow(const ZydisDecodedInstruction *decoded, uint64_t address,
                          struct instruction *instruction)
{
    bool conditional = decoded->meta.category == ZYDIS_CATEGORY_COND_BR;
    bool unconditional = decoded->mnemonic == ZYDIS_MNEMONIC_JMP;
    bool relative = decoded->raw.imm[0].is_relative;
    instruction->falls_through = !unconditional && decoded->meta.category != ZYDIS_CATEGORY_RET &&
                                 decoded->mnemonic != ZYDIS_MNEMONIC_INT3;
    instruction->is_call = decoded->meta.category == ZYDIS_CATEGORY_CALL;
    instruction->is_nop =
        decoded->mnemonic == ZYDIS_MNEMONIC_NOP || decoded->mnemonic == ZYDIS_MNEMONIC_ENDBR64;
    instruction->is_indirect_jump = unconditional && !relative;
    instruction->is_jump = (conditional || unconditional) && relative;
    uint64_t target = address + decoded->length + (uint64_t)decoded->raw.imm[0].value.s;
    if (instruction->is_jump)
        instruction->jump_target = target;
    if (instruction->is_call && relative)
        instruction->call_target = target;
    if (conditional)
        instruction->taken_if = jump_condition(decoded);
}

static void describe_effects(const ZydisDecodedInstruction *decoded,
                             const ZydisDecodedOperand *operands, struct instruction *instruction)
{
    if (instruction->is_call || decoded->meta.category == ZYDIS_CATEGORY_SYSCALL) {
        instruction->written_registers = UINT64_MAX;
        instruction->writes_memory = true;
    }
    for (size_t i = 0; i < decoded->operand_count; i++) {
        if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
            instruction->writes_memory |= operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY;
            instruction->written_registers |= x86_64_register_bit(&operands[i]);
        }
    }
    if (decoded->mnemonic == ZYDIS_MNEMONIC_MOV)
        instruction->copied_registers = x86_64_register_bit(&operands[1]);
}

/* As arch/x86/kernel/uprobes.c has it since Linux 4.16. */
static bool is_emulated(const ZydisDecodedInstruction *decoded)
{
    if (decoded->mnemonic == ZYDIS_MNEMONIC_PUSH)
        return (decoded->opcode & 0xf8) == 0x50 &&
               (decoded->length == 1 ||
                (decoded->length == 2 && decoded->raw.prefixes[0].value == 0x41));
    if (decoded->mnemonic == ZYDIS_MNEMONIC_NOP)
        return decoded->length == 1;
    return decoded->raw.prefix_count == 0 && decoded->raw.imm[0].is_relative &&
           (decoded->mnemonic == ZYDIS_MNEMONIC_JMP || decoded->mnemonic == ZYDIS_MNEMONIC_CALL ||
            jump_condition(decoded).source);
}

/* The file's own data, or the first words of the thread's, such as the stack's canary. */
static bool is_always_mapped(const ZydisDecodedOperand *memory)
{
    enum {
        THREAD_HEADER_SIZE = 64
    };
    if (memory->mem.segment != ZYDIS_REGISTER_FS)
        return memory->mem.base == ZYDIS_REGISTER_RIP && memory->mem.segment != ZYDIS_REGISTER_GS;
    return memory->mem.base == ZYDIS_REGISTER_NONE && memory->mem.index == ZYDIS_REGISTER_NONE &&
           (uint64_t)memory->mem.disp.value < THREAD_HEADER_SIZE;
}

static bool is_silent(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands)
{
    static const ZydisMnemonic plain[] = {
        ZYDIS_MNEMONIC_ENDBR64, ZYDIS_MNEMONIC_MOV,    ZYDIS_MNEMONIC_MOVZX,  ZYDIS_MNEMONIC_MOVSX,
        ZYDIS_MNEMONIC_MOVSXD,  ZYDIS_MNEMONIC_LEA,    ZYDIS_MNEMONIC_ADD,    ZYDIS_MNEMONIC_SUB,
        ZYDIS_MNEMONIC_AND,     ZYDIS_MNEMONIC_OR,     ZYDIS_MNEMONIC_XOR,    ZYDIS_MNEMONIC_CMP,
        ZYDIS_MNEMONIC_TEST,    ZYDIS_MNEMONIC_SHL,    ZYDIS_MNEMONIC_SHR,    ZYDIS_MNEMONIC_SAR,
        ZYDIS_MNEMONIC_NEG,     ZYDIS_MNEMONIC_NOT,    ZYDIS_MNEMONIC_INC,    ZYDIS_MNEMONIC_DEC,
        ZYDIS_MNEMONIC_IMUL,    ZYDIS_MNEMONIC_PXOR,   ZYDIS_MNEMONIC_XORPS,  ZYDIS_MNEMONIC_MOVQ,
        ZYDIS_MNEMONIC_MOVD,    ZYDIS_MNEMONIC_MOVAPS, ZYDIS_MNEMONIC_MOVAPD,
    };
    bool is_plain = decoded->meta.category == ZYDIS_CATEGORY_CMOV ||
                    decoded->meta.category == ZYDIS_CATEGORY_SETCC;
    for (size_t i = 0; i < ARRAY_LENGTH(plain); i++)
        is_plain |= decoded->mnemonic == plain[i];
    for (const ZydisDecodedOperand *operand = operands;
         is_plain && operand < operands + decoded->operand_count_visible; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            is_plain = operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
                       (operand->actions == ZYDIS_OPERAND_ACTION_READ && is_always_mapped(operand));
        else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            is_plain = x86_64_register_bit(operand) ||
                       ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_XMM;
    }
    return is_plain;
}

bool x86_64_decode(struct bytes code, uint64_t address, struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &decoded, operands)))
        return false;

    *instruction = (struct instruction){.length = decoded.length};
    describe_flow(&decoded, address, instruction);
    describe_effects(&decoded, operands, instruction);
    x86_64_describe_moves(&decoded, operands, instruction);
    instruction->may_be_refused = may_be_refused(&decoded);
    instruction->uprobe_hazard = uprobe_hazard(&decoded);
    instruction->is_emulated = is_emulated(&decoded);
    instruction->is_silent = is_silent(&decoded, operands);
    return true;
}
