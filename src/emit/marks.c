#include "emit/marks.h"

#include "emit/context.h"
#include "emit/value.h"

static int slot_of(size_t use)
{
    return SLOT_MARKS + SLOT_SIZE * (int)use;
}

void emit_marks_begin(const struct site_emitter *emitter)
{
    for (size_t i = 0; i < emitter->site->mark_use_count; i++) {
        asm_constant(emitter->assembler, BPF_REG_0, 0);
        asm_store(emitter->assembler, BPF_DW, BPF_REG_10, slot_of(i), BPF_REG_0);
    }
}

/* Leaves the mark's index in r1 and its key in r2. */
static void emit_key(struct fetch_emitter fetches, uint64_t index, const struct fetch *key,
                     struct label *unreadable)
{
    struct assembler *assembler = fetches.assembler;
    fetches.failed = (struct label){0};
    emit_fetch(&fetches, key);
    if (fetches.failed.count) {
        struct label read = {0};
        asm_jump(assembler, &read);
        asm_place(assembler, &fetches.failed);
        asm_call_routine(assembler, "mark_key_was_unreadable");
        asm_jump(assembler, unreadable);
        asm_place(assembler, &read);
    }
    asm_alu(assembler, BPF_MOV, BPF_REG_2, BPF_REG_0);
    asm_constant(assembler, BPF_REG_1, index);
}

void emit_mark_address(struct fetch_emitter *emitter, const struct fetch *mark)
{
    struct assembler *assembler = emitter->assembler;
    struct label *no_mark = emitter->site->no_mark;
    struct label taken = {0};
    asm_load(assembler, BPF_REG_0, BPF_REG_10, slot_of(mark->bits));
    if (no_mark) {
        asm_jump_unless_zero(assembler, BPF_REG_0, &taken);
        emit_key(*emitter, mark->number, mark->left, no_mark);
        asm_call_routine(assembler, emitter->site->context->lacks_compare_and_swap
                                        ? "mark_take_alone"
                                        : "mark_take");
        asm_jump_if_zero(assembler, BPF_REG_0, no_mark);
        asm_store(assembler, BPF_DW, BPF_REG_10, slot_of(mark->bits), BPF_REG_0);
    }
    asm_place(assembler, &taken);
    asm_forget(assembler, BPF_REG_0);
}

void emit_marks_take(struct site_emitter *emitter)
{
    for (size_t i = 0; i < emitter->site->mark_use_count; i++)
        emit_mark_address(&(struct fetch_emitter){.site = emitter, .assembler = emitter->assembler},
                          emitter->site->mark_uses[i]);
    emitter->no_mark = NULL;
}

void emit_marks_end(const struct site_emitter *emitter)
{
    for (size_t i = 0; i < emitter->site->mark_use_count; i++) {
        struct label done = {0};
        asm_load(emitter->assembler, BPF_REG_1, BPF_REG_10, slot_of(i));
        asm_jump_if_zero(emitter->assembler, BPF_REG_1, &done);
        asm_call_routine(emitter->assembler, "mark_close");
        asm_place(emitter->assembler, &done);
    }
}

void emit_mark_set(const struct site_emitter *emitter)
{
    struct assembler *assembler = emitter->assembler;
    const struct site *site = emitter->site;
    bool is_alone = emitter->context->lacks_compare_and_swap;
    struct label done = {0};
    emit_key((struct fetch_emitter){.site = emitter, .assembler = assembler}, site->mark_index,
             site->mark_key, &done);
    asm_constant(assembler, BPF_REG_3, site->marked->key_shape);
    asm_constant(assembler, BPF_REG_4, site->marked->fixed_size);
    asm_call_routine(assembler, is_alone ? "mark_open_alone" : "mark_open");
    asm_jump_if_zero(assembler, BPF_REG_0, &done);
    asm_alu(assembler, BPF_MOV, REGISTER_RECORD, BPF_REG_0);
    for (size_t i = 0; i < site->marked->capture_count; i++)
        emit_value(emitter, site->marked->captures[i]);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    asm_call_routine(assembler, is_alone ? "mark_seal_alone" : "mark_seal");
    asm_place(assembler, &done);
}
