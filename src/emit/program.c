#include "emit/program.h"

#include "emit/pairing.h"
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
    bool wanted =
        site->largest_size > site->fixed_size || (emitter->may_sleep && site->block_count);
    for (size_t i = 0; emitter->may_sleep && i < site->capture_count; i++)
        wanted = wanted || reads_memory(site->captures[i]);
    return wanted && site->largest_size <= RECORD_SCRATCH_SIZE;
}

static void emit_open_record(const struct site_emitter *emitter, struct label *lost)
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
    asm_call_routine(assembler, "ring_was_full");
    asm_jump(assembler, lost);
    asm_place(assembler, &opened);

    asm_alu(assembler, BPF_MOV, REGISTER_RECORD, BPF_REG_0);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    asm_alu(assembler, BPF_MOV, BPF_REG_2, REGISTER_SITE_ID);
    asm_constant(assembler, BPF_REG_3, site->fixed_size);
    asm_call_routine(assembler, "record_start");
}

static void emit_submit_record(const struct site_emitter *emitter, struct label *done)
{
    struct assembler *assembler = emitter->assembler;
    struct label in_ring = {0};
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    if (wants_scratch(emitter)) {
        asm_jump_if_zero(assembler, REGISTER_IN_SCRATCH, &in_ring);
        asm_call_routine(assembler, "scratch_submit");
        asm_jump(assembler, done);
    }
    asm_place(assembler, &in_ring);
    asm_call_routine(assembler, "ring_submit");
}

static void emit_event(const struct site_emitter *emitter)
{
    struct label done = {0};
    emit_open_record(emitter, &done);
    for (size_t i = 0; i < emitter->site->capture_count; i++)
        emit_value(emitter, emitter->site->captures[i]);
    for (size_t i = 0; i < emitter->site->block_count; i++)
        emit_block(emitter, emitter->site->blocks[i]);
    emit_submit_record(emitter, &done);
    asm_place(emitter->assembler, &done);
}

static void emit_site(const struct site_emitter *emitter)
{
    const struct site *site = emitter->site;
    struct label done = {0};
    if (emitter->context->at_return && !site_has_return_probe(site))
        return;
    if (site->guard)
        emit_guard(emitter, &done);
    if (!site->kept) {
        emit_event(emitter);
    } else if (is_end_of_call(emitter)) {
        emit_call_find(emitter, &done);
        emit_event(emitter);
        emit_call_close(emitter);
    } else {
        emit_call_step(emitter);
    }
    asm_place(emitter->assembler, &done);
}

void emit_program(struct assembler *assembler, const struct site *const *sites, size_t count,
                  const struct program_context *context)
{
    struct label wanted = {0};
    asm_alu(assembler, BPF_MOV, REGISTER_CONTEXT, BPF_REG_1);
    asm_call_routine(assembler, "hit_is_wanted");
    asm_jump_unless_zero(assembler, BPF_REG_0, &wanted);
    asm_return_zero(assembler);
    asm_place(assembler, &wanted);

    struct site_emitter emitter = {
        .assembler = assembler, .may_sleep = context->may_sleep, .context = context};
    for (size_t i = 0; i < count && !emitter.site; i++)
        emitter.site = site_has_return_probe(sites[i]) ? sites[i] : NULL;
    if (emitter.site)
        emit_trampoline_tracking(&emitter);
    emit_first_site_id(assembler, context);
    asm_alu(assembler, BPF_MOV, REGISTER_SITE_ID, BPF_REG_0);
    for (size_t i = 0; i < count; i++) {
        if (i)
            asm_alu_constant(assembler, BPF_ADD, REGISTER_SITE_ID, 1);
        emitter.site = sites[i];
        emit_site(&emitter);
    }
    asm_return_zero(assembler);
}
