#include "emit/context.h"

#include "bpf/control.h"

void emit_register(const struct site_emitter *emitter, uint64_t number)
{
    const struct arch *arch = emitter->site->object->arch;
    asm_load(emitter->assembler, BPF_REG_0, REGISTER_CONTEXT, arch->registers[number].saved_offset);
}

/* One uprobe serves processes that loaded the file at different addresses, and KASLR moves the
 * kernel. Both move by whole pages, which hides that a kprobe's saved address is a byte late. */
void emit_load_bias(const struct site_emitter *emitter)
{
    const struct site *site = emitter->site;
    emit_register(emitter, site->object->arch->instruction_pointer);
    asm_constant(emitter->assembler, BPF_REG_1, site->address);
    asm_alu(emitter->assembler, BPF_SUB, BPF_REG_0, BPF_REG_1);
    asm_alu_constant(emitter->assembler, BPF_AND, BPF_REG_0, -SMALLEST_PAGE);
}

void emit_first_site_id(struct assembler *assembler)
{
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_CONTEXT);
    asm_call_helper(assembler, BPF_FUNC_get_attach_cookie);
}
