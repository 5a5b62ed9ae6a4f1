#include "emit/value.h"

#include "emit/pairing.h"

/* Leaves the address in r3, and in r4 the size, with a bound that the verifier can see. */
static void emit_text_extent(struct fetch_emitter *emitter, const struct value *value)
{
    struct assembler *assembler = emitter->assembler;
    int slot = (int)value->slot_offset;
    if (value->fetch_length) {
        emit_fetch(emitter, value->fetch_length);
        asm_store(assembler, BPF_DW, REGISTER_RECORD, slot, BPF_REG_0);
    }
    emit_address(emitter, value->fetch);
    asm_alu(assembler, BPF_MOV, BPF_REG_3, BPF_REG_0);
    if (!value->fetch_length) {
        asm_constant(assembler, BPF_REG_4, value->string_read_size);
        return;
    }
    struct label fits = {0};
    asm_load(assembler, BPF_REG_4, REGISTER_RECORD, slot);
    asm_constant(assembler, BPF_REG_1, value->string_read_size - 1);
    asm_jump_if(assembler, BPF_JLE, BPF_REG_4, BPF_REG_1, &fits);
    asm_alu(assembler, BPF_MOV, BPF_REG_4, BPF_REG_1);
    asm_place(assembler, &fits);
    asm_alu_constant(assembler, BPF_ADD, BPF_REG_4, 1);
}

static void emit_text(struct fetch_emitter *emitter, const struct value *value)
{
    struct assembler *assembler = emitter->assembler;
    emit_text_extent(emitter, value);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    asm_address(assembler, BPF_REG_2, REGISTER_RECORD, (int32_t)value->slot_offset);
    asm_constant(assembler, BPF_REG_5, value->string_latest_start);
    const char *routine = value->kind == VALUE_BYTES || value->may_hold_nuls ? "bytes" : "string";
    if (value->style == STYLE_ARGV && !value->is_from_mark)
        routine = "argv";
    asm_call_routine(assembler, pick_routine(emitter, routine, value->string_space));
}

static void emit_number(struct fetch_emitter *emitter, const struct value *value)
{
    int slot = (int)value->slot_offset;
    emit_fetch(emitter, value->fetch);
    asm_store(emitter->assembler, BPF_DW, REGISTER_RECORD, slot, BPF_REG_0);
    if (value->fetch_high) {
        emit_fetch(emitter, value->fetch_high);
        asm_store(emitter->assembler, BPF_DW, REGISTER_RECORD, slot + RECORD_SLOT_SIZE, BPF_REG_0);
    }
    asm_constant(emitter->assembler, BPF_REG_0, STATUS_OK);
}

void emit_guard(const struct site_emitter *emitter, struct label *skip)
{
    struct fetch_emitter fetches = {.site = emitter, .assembler = emitter->assembler};
    emit_fetch(&fetches, emitter->site->guard);
    asm_jump_if_zero(emitter->assembler, BPF_REG_0, skip);
}

void emit_value(const struct site_emitter *emitter, const struct value *value)
{
    struct fetch_emitter fetches = {.site = emitter, .assembler = emitter->assembler};
    if (value->is_kept)
        emit_kept_text(&fetches, value);
    else if (value_is_text(value))
        emit_text(&fetches, value);
    else
        emit_number(&fetches, value);
    asm_place(emitter->assembler, &fetches.failed);
    asm_store(emitter->assembler, BPF_B, REGISTER_RECORD, (int)value->status_offset, BPF_REG_0);
}

void emit_block(const struct site_emitter *emitter, const struct block *block)
{
    struct assembler *assembler = emitter->assembler;
    struct fetch_emitter fetches = {.site = emitter, .assembler = assembler};
    asm_address(assembler, BPF_REG_1, REGISTER_RECORD, (int32_t)block->offset);
    asm_constant(assembler, BPF_REG_0, 0);
    asm_store(assembler, BPF_DW, BPF_REG_1, 0, BPF_REG_0);

    emit_address(&fetches, block->address);
    asm_alu(assembler, BPF_MOV, BPF_REG_3, BPF_REG_0);
    asm_address(assembler, BPF_REG_1, REGISTER_RECORD, (int32_t)block->offset);
    asm_constant(assembler, BPF_REG_2, block->size);
    asm_call_routine(assembler, pick_routine(&fetches, "block", block->space));
    asm_place(assembler, &fetches.failed);
    asm_address(assembler, BPF_REG_1, REGISTER_RECORD, (int32_t)block->offset);
    asm_store(assembler, BPF_B, BPF_REG_1, offsetof(struct record_block, status), BPF_REG_0);
}
