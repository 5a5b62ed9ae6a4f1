#include "emit/program.h"

#include "emit/gather.h"
#include "emit/marks.h"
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

static void emit_hit(const struct site_emitter *outer)
{
    const struct site *site = outer->site;
    struct label done = {0};
    struct site_emitter emitter = *outer;
    emitter.no_mark = &done;
    emit_marks_begin(&emitter);
    if (site->filter)
        emit_filter(&emitter, &done);
    emit_marks_take(&emitter);
    if (site->probe->inside_number)
        emit_inside_leave(&emitter);
    else if (site->values_are_keys)
        emit_gather(&emitter);
    else if (!site->marked)
        emit_event(&emitter);
    if (site->marked)
        emit_mark_set(&emitter);
    asm_place(emitter.assembler, &done);
    emit_marks_end(&emitter);
}

static void emit_is_wanted(struct assembler *assembler, const struct program_context *context,
                           enum reach reach)
{
    asm_constant(assembler, BPF_REG_1, reach);
    asm_call_routine(assembler, context->has_narrow_scope && reach == REACH_SCOPE
                                    ? "hit_is_in_narrow_scope"
                                    : "hit_is_wanted");
}

static void emit_site(const struct site_emitter *emitter, enum reach widest)
{
    const struct site *site = emitter->site;
    struct label done = {0};
    if (emitter->context->at_return && !site_has_return_probe(site))
        return;
    if (site->probe->reach != widest) {
        emit_is_wanted(emitter->assembler, emitter->context, site->probe->reach);
        asm_jump_if_zero(emitter->assembler, BPF_REG_0, &done);
    }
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
    enum reach widest = REACH_SCOPE;
    for (size_t i = 0; i < count; i++)
        widest = SMALLER(widest, sites[i]->probe->reach);
    emit_is_wanted(assembler, context, widest);
    asm_jump_unless_zero(assembler, BPF_REG_0, &wanted);
    asm_return_zero(assembler);
    asm_place(assembler, &wanted);

    struct site_emitter emitter = {.assembler = assembler, .context = context};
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
        emit_site(&emitter, widest);
    }
    asm_return_zero(assembler);
}
