#include "emit/context.h"

#include "bpf/control.h"

static void emit_argument(const struct site_emitter *emitter, uint64_t number)
{
    struct assembler *assembler = emitter->assembler;
    const struct program_context *context = emitter->context;
    const unsigned *registers = emitter->site->object->arch->argument_registers;
    /* At a return, the only register that is read is the result's. */
    unsigned slot = context->at_return ? context->argument_count : 0;
    while (slot < context->argument_count && registers[slot] != number)
        slot++;
    if (!(context->opaque_slots >> slot & 1)) {
        asm_load(assembler, BPF_REG_0, REGISTER_CONTEXT, (int)(slot * SLOT_SIZE));
        asm_forget(assembler, BPF_REG_0);
        return;
    }
    asm_address(assembler, BPF_REG_1, BPF_REG_10, SLOT_LOADED);
    asm_constant(assembler, BPF_REG_2, SLOT_SIZE);
    asm_address(assembler, BPF_REG_3, REGISTER_CONTEXT, (int32_t)(slot * SLOT_SIZE));
    asm_call_helper(assembler, BPF_FUNC_probe_read_kernel);
    asm_load(assembler, BPF_REG_0, BPF_REG_10, SLOT_LOADED);
}

void emit_register(const struct site_emitter *emitter, uint64_t number)
{
    if (emitter->context->kind == CONTEXT_ARGUMENTS) {
        emit_argument(emitter, number);
        return;
    }
    const struct shift *shift = emitter->context->shift;
    struct register_source source =
        shift ? shift->sources[number] : (struct register_source){.holder = (uint8_t)number};
    asm_load(emitter->assembler, BPF_REG_0, REGISTER_CONTEXT,
             emitter->site->object->arch->registers[source.holder].saved_offset);
    if (source.added)
        asm_alu_constant(emitter->assembler, BPF_SUB, BPF_REG_0, source.added);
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

/* The record is read like any other memory, so the limits on reading a context do not apply. */
void emit_record_address(const struct site_emitter *emitter)
{
    asm_alu(emitter->assembler, BPF_MOV, BPF_REG_0, REGISTER_CONTEXT);
    asm_forget(emitter->assembler, BPF_REG_0);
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
