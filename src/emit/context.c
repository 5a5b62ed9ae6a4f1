#include "emit/context.h"

#include "bpf/control.h"

static int argument_slot(const struct site_emitter *emitter, uint64_t number)
{
    const struct arch *arch = emitter->site->object->arch;
    unsigned count = emitter->context->argument_count;
    /* At a return, the only register that is read is the result's. */
    unsigned index = emitter->context->at_return ? count : 0;
    while (index < count && arch->argument_registers[index] != number)
        index++;
    return (int)(index * sizeof(uint64_t));
}

void emit_register(const struct site_emitter *emitter, uint64_t number)
{
    asm_load(emitter->assembler, BPF_REG_0, REGISTER_CONTEXT,
             emitter->context->kind == CONTEXT_ARGUMENTS
                 ? argument_slot(emitter, number)
                 : emitter->site->object->arch->registers[number].saved_offset);
}

/* One uprobe serves processes that loaded the file at different addresses, and KASLR moves the
 * kernel. Both move by whole pages, which hides that a kprobe's saved address is a byte late. */
void emit_load_bias(const struct site_emitter *emitter)
{
    const struct site *site = emitter->site;
    if (emitter->context->kind == CONTEXT_ARGUMENTS) {
        asm_constant(emitter->assembler, BPF_REG_0, emitter->context->load_bias);
        return;
    }
    emit_register(emitter, site->object->arch->instruction_pointer);
    asm_constant(emitter->assembler, BPF_REG_1, site->address);
    asm_alu(emitter->assembler, BPF_SUB, BPF_REG_0, BPF_REG_1);
    asm_alu_constant(emitter->assembler, BPF_AND, BPF_REG_0, -SMALLEST_PAGE);
}

/* The record is read like any other memory, so the limits on reading a context do not apply. The
 * verifier allows no arithmetic on its address until it has been negated, which makes it a number.
 */
void emit_record_address(const struct site_emitter *emitter)
{
    asm_alu(emitter->assembler, BPF_MOV, BPF_REG_0, REGISTER_CONTEXT);
    asm_alu_constant(emitter->assembler, BPF_NEG, BPF_REG_0, 0);
    asm_alu_constant(emitter->assembler, BPF_NEG, BPF_REG_0, 0);
}

void emit_first_site_id(struct assembler *assembler, const struct program_context *context)
{
    if (context->lacks_cookie) {
        asm_constant(assembler, BPF_REG_0, context->first_site_id);
        return;
    }
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_CONTEXT);
    asm_call_helper(assembler, BPF_FUNC_get_attach_cookie);
}
