#include "emit/record.h"

#include "emit/context.h"
#include "emit/value.h"

static bool reads_memory(const struct value *value)
{
    return value->fetch->reads_memory || (value->fetch_high && value->fetch_high->reads_memory);
}

/* Built aside and then copied, a record with strings takes only the room that it uses, and one
 * that waits for a page fault does not hold up the records behind it in the ring. */
static bool wants_scratch(const struct site_emitter *emitter)
{
    const struct site *site = emitter->site;
    bool wanted = site->values_are_keys || site->largest_size > site->fixed_size ||
                  (emitter->context->may_sleep && site->block_count);
    for (size_t i = 0; emitter->context->may_sleep && i < site->capture_count; i++)
        wanted = wanted || reads_memory(site->captures[i]);
    return wanted && site->largest_size <= RECORD_SCRATCH_SIZE;
}

static void emit_claim_record(const struct site_emitter *emitter, struct label *lost)
{
    struct assembler *assembler = emitter->assembler;
    const struct site *site = emitter->site;
    struct label opened = {0};
    if (wants_scratch(emitter)) {
        asm_constant(assembler, REGISTER_IN_SCRATCH, true);
        asm_call_routine(assembler, "scratch_claim");
        asm_jump_unless_zero(assembler, BPF_REG_0, &opened);
        asm_constant(assembler, REGISTER_IN_SCRATCH, false);
    }
    asm_constant(assembler, BPF_REG_1, site->largest_size);
    asm_call_routine(assembler, "ring_reserve");
    asm_jump_unless_zero(assembler, BPF_REG_0, &opened);
    if (!site->values_are_keys)
        asm_call_routine(assembler, "ring_was_full");
    asm_jump(assembler, lost);
    asm_place(assembler, &opened);
    asm_alu(assembler, BPF_MOV, REGISTER_RECORD, BPF_REG_0);
}

static void emit_contents(const struct site_emitter *emitter)
{
    for (size_t i = 0; i < emitter->site->capture_count; i++)
        emit_value(emitter, emitter->site->captures[i]);
    for (size_t i = 0; i < emitter->site->block_count; i++)
        emit_block(emitter, emitter->site->blocks[i]);
}

/* Calls the routine that suits where the record is. */
static void emit_let_go(const struct site_emitter *emitter, const char *of_scratch,
                        const char *of_ring)
{
    struct assembler *assembler = emitter->assembler;
    struct label in_ring = {0};
    struct label done = {0};
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    if (wants_scratch(emitter)) {
        asm_jump_if_zero(assembler, REGISTER_IN_SCRATCH, &in_ring);
        asm_call_routine(assembler, of_scratch);
        asm_jump(assembler, &done);
    }
    asm_place(assembler, &in_ring);
    asm_call_routine(assembler, of_ring);
    asm_place(assembler, &done);
}

void emit_event(const struct site_emitter *emitter)
{
    struct assembler *assembler = emitter->assembler;
    struct label lost = {0};
    emit_claim_record(emitter, &lost);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    asm_alu(assembler, BPF_MOV, BPF_REG_2, REGISTER_SITE_ID);
    asm_constant(assembler, BPF_REG_3, emitter->site->fixed_size);
    asm_call_routine(assembler, "record_start");
    emit_contents(emitter);
    emit_let_go(emitter, "scratch_submit", "ring_submit");
    asm_place(assembler, &lost);
}

void emit_key_record(const struct site_emitter *emitter, uint32_t tag, struct label *lost)
{
    struct assembler *assembler = emitter->assembler;
    uint32_t size = emitter->site->fixed_size;
    emit_claim_record(emitter, lost);
    asm_constant(assembler, BPF_REG_0, 0);
    for (uint32_t at = offsetof(struct record, site); at < size; at += RECORD_SLOT_SIZE)
        asm_store(assembler, BPF_DW, REGISTER_RECORD, (int)at, BPF_REG_0);
    asm_constant(assembler, BPF_REG_0, tag);
    asm_store(assembler, BPF_W, REGISTER_RECORD, offsetof(struct record, site), BPF_REG_0);
    asm_constant(assembler, BPF_REG_0, size);
    asm_store(assembler, BPF_W, REGISTER_RECORD, offsetof(struct record, size), BPF_REG_0);
    emit_contents(emitter);
}

void emit_key_release(const struct site_emitter *emitter)
{
    emit_let_go(emitter, "scratch_release", "ring_discard");
}
