#include "emit/wrapper.h"

#include "emit/program.h"

static void emit_wrapper(struct assembler *assembler)
{
    size_t call = assembler->count;
    asm_raw(assembler, (struct bpf_insn){.code = BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL});
    /* With 0, perf and other tracers would miss this hit of the tracepoint. */
    asm_constant(assembler, BPF_REG_0, 1);
    asm_raw(assembler, (struct bpf_insn){.code = BPF_JMP | BPF_EXIT});
    assembler->instructions[call].imm = (int32_t)(assembler->count - call - 1);
}

void emit_wrapped_program(struct assembler *assembler, const struct site *const *sites,
                          size_t count, const struct program_context *context)
{
    if (context->kind == CONTEXT_RECORD)
        emit_wrapper(assembler);
    emit_program(assembler, sites, count, context);
}
