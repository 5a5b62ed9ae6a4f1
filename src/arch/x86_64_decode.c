/* What the resolver needs to know about an x86-64 instruction, by way of Zydis. */
#include "arch/x86_64.h"

#include <Zydis/Zydis.h>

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

bool x86_64_decode(struct bytes code, uint64_t address, struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size, &decoded)))
        return false;

    *instruction = (struct instruction){.length = decoded.length};
    if (decoded.raw.imm[0].is_relative && (decoded.meta.category == ZYDIS_CATEGORY_COND_BR ||
                                           decoded.meta.category == ZYDIS_CATEGORY_UNCOND_BR)) {
        instruction->is_jump = true;
        instruction->jump_target = address + decoded.length + (uint64_t)decoded.raw.imm[0].value.s;
    }
    if (is_mistaken_for_branch(&decoded))
        instruction->uprobe_hazard = "the kernel would run this AVX instruction as a branch";
    return true;
}
