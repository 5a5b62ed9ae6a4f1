#include "emit/call.h"

#include "emit/pairing.h"

/* One that fails is taken for 0. */
static void emit_optional(struct fetch_emitter emitter, const struct fetch *fetch)
{
    struct label done = {0};
    emitter.failed = (struct label){0};
    emit_fetch(&emitter, fetch);
    if (!emitter.failed.count)
        return;
    asm_jump(emitter.assembler, &done);
    asm_place(emitter.assembler, &emitter.failed);
    asm_constant(emitter.assembler, BPF_REG_0, 0);
    asm_place(emitter.assembler, &done);
}

static int slot_of(int temporary)
{
    return SLOT_LOADED - SLOT_SIZE * temporary;
}

/* Returns the first register that is still free. */
static unsigned emit_operands(struct fetch_emitter *emitter, const struct fetch *call)
{
    const struct fetch *operands[] = {call->left, call->right, call->condition};
    int earlier = emitter->temporaries;
    unsigned count = 0;
    for (; count < ARRAY_LENGTH(operands) && operands[count]; count++) {
        if (call->routine == ROUTINE_KERNEL_STACK)
            emit_optional(*emitter, operands[count]);
        else if (count == 0 && routine_reads_text(call->routine))
            emit_address(emitter, operands[count]);
        else
            emit_fetch(emitter, operands[count]);
        asm_store(emitter->assembler, BPF_DW, BPF_REG_10, slot_of(++emitter->temporaries),
                  BPF_REG_0);
    }
    emitter->temporaries = earlier;
    for (unsigned i = 0; i < count; i++)
        asm_load(emitter->assembler, BPF_REG_2 + i, BPF_REG_10, slot_of(earlier + 1 + (int)i));
    return BPF_REG_2 + count;
}

void emit_call(struct fetch_emitter *emitter, const struct fetch *call)
{
    struct assembler *assembler = emitter->assembler;
    bool in_program = emitter->site->site->object->kind == OBJECT_PROGRAM;
    unsigned next = emit_operands(emitter, call);
    if (call->routine == ROUTINE_KERNEL_STACK) {
        asm_alu(assembler, BPF_MOV, next, REGISTER_CONTEXT);
        asm_alu(assembler, BPF_MOV, next + 1, REGISTER_SITE_ID);
    } else if (call->routine == ROUTINE_USER_STACK && in_program) {
        asm_alu(assembler, BPF_MOV, next, REGISTER_CONTEXT);
        asm_forget(assembler, next);
    } else {
        asm_constant(assembler, next, call->number);
    }
    asm_constant(assembler, BPF_REG_0, 0);
    asm_store(assembler, BPF_DW, BPF_REG_10, SLOT_LOADED, BPF_REG_0);
    asm_address(assembler, BPF_REG_1, BPF_REG_10, SLOT_LOADED);
    const char *name = routine_name(call->routine);
    asm_call_routine(assembler, routine_reads_text(call->routine)
                                    ? pick_routine(emitter, name, call->space)
                                    : name);
    asm_jump_unless_zero(assembler, BPF_REG_0, &emitter->failed);
    asm_load(assembler, BPF_REG_0, BPF_REG_10, SLOT_LOADED);
    asm_forget(assembler, BPF_REG_0);
}
