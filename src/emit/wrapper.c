#include "emit/wrapper.h"

#include "emit/program.h"

static void emit_wrapper(struct assembler *assembler, const struct site *site,
                         const struct program_context *context)
{
    struct label done = {0};
    if (context->guards_nesting) {
        asm_alu(assembler, BPF_MOV, REGISTER_CONTEXT, BPF_REG_1);
        asm_call_routine(assembler, site->object->kind == OBJECT_KERNEL ? "nesting_enter"
                                                                        : "nesting_announce");
        asm_jump_if_zero(assembler, BPF_REG_0, &done);
        asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_CONTEXT);
    }
    size_t call = assembler->count;
    asm_raw(assembler, (struct bpf_insn){.code = BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL});
    if (context->guards_nesting)
        asm_call_routine(assembler, "nesting_leave");
    asm_place(assembler, &done);
    /* With 0, perf and other tracers would miss this hit of a tracepoint. */
    asm_constant(assembler, BPF_REG_0, context->kind == CONTEXT_RECORD);
    asm_raw(assembler, (struct bpf_insn){.code = BPF_JMP | BPF_EXIT});
    assembler->wrapped_start = assembler->count;
    assembler->instructions[call].imm = (int32_t)(assembler->count - call - 1);
}

void emit_wrapped_program(struct assembler *assembler, const struct site *const *sites,
                          size_t count, const struct program_context *context)
{
    if (context->kind == CONTEXT_RECORD || context->guards_nesting)
        emit_wrapper(assembler, sites[0], context);
    emit_program(assembler, sites, count, context);
}
