#include "emit/program.h"

#include "emit/gather.h"
#include "emit/pairing.h"
#include "emit/record.h"
#include "emit/value.h"

static void emit_filter(const struct site_emitter *emitter, struct label *skip)
{
    struct assembler *assembler = emitter->assembler;
    struct fetch_emitter fetches = {.site = emitter, .assembler = assembler};
    emit_fetch(&fetches, emitter->site->filter);
    asm_jump_if_zero(assembler, BPF_REG_0, skip);
    if (!fetches.failed.count)
        return;
    struct label passed = {0};
    asm_jump(assembler, &passed);
    asm_place(assembler, &fetches.failed);
    asm_call_routine(assembler, "filter_was_unreadable");
    asm_jump(assembler, skip);
    asm_place(assembler, &passed);
}

static void emit_hit(const struct site_emitter *emitter)
{
    const struct site *site = emitter->site;
    struct label done = {0};
    if (site->filter)
        emit_filter(emitter, &done);
    if (site->values_are_keys)
        emit_gather(emitter);
    else
        emit_event(emitter);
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
        emit_hit(emitter);
    } else if (is_end_of_call(emitter)) {
        emit_call_find(emitter, &done);
        emit_hit(emitter);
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
