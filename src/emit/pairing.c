#include "emit/pairing.h"

#include "bpf/calls.h"
#include "emit/context.h"
#include "emit/value.h"
#include "plan/kept.h"

static bool has_trampoline(const struct site_emitter *emitter)
{
    return emitter->context->kind == CONTEXT_REGISTERS && site_has_return_probe(emitter->site);
}

/* A trampoline's calls are followed in any case, to count those that it misses. */
static bool is_paired(const struct site_emitter *emitter)
{
    return emitter->site->needs_entry || has_trampoline(emitter);
}

/* Leaves in r1 a number that is the same at both ends of a call, and differs in any other call
 * that the task has under way. */
static void emit_frame(const struct site_emitter *emitter)
{
    const struct arch *arch = emitter->site->object->arch;
    switch (emitter->context->kind) {
    case CONTEXT_REGISTERS:
        emit_register(emitter, arch->stack_pointer);
        if (emitter->context->at_return)
            asm_alu_constant(emitter->assembler, BPF_SUB, BPF_REG_0,
                             (int32_t)arch->entry_frame_offset);
        break;
    case CONTEXT_ARGUMENTS:
        emit_record_address(emitter);
        break;
    case CONTEXT_RECORD: /* a task is in one system call at a time */
        asm_constant(emitter->assembler, BPF_REG_0, 0);
        break;
    }
    asm_alu(emitter->assembler, BPF_MOV, BPF_REG_1, BPF_REG_0);
}

static bool is_by_goroutine(const struct site *site)
{
    return site->pairing_key & PAIRED_BY_GOROUTINE;
}

static void emit_goroutine(const struct site_emitter *emitter, unsigned target)
{
    if (!is_by_goroutine(emitter->site)) {
        asm_constant(emitter->assembler, target, 0);
        return;
    }
    emit_register(emitter, emitter->site->object->arch->go.goroutine);
    asm_alu(emitter->assembler, BPF_MOV, target, BPF_REG_0);
}

static void emit_call_key(const struct site_emitter *emitter)
{
    emit_frame(emitter);
    if (emitter->site->pairing_key)
        asm_constant(emitter->assembler, BPF_REG_2, emitter->site->pairing_key);
    else
        asm_alu(emitter->assembler, BPF_MOV, BPF_REG_2, REGISTER_SITE_ID);
}

void emit_trampoline_tracking(struct site_emitter *emitter)
{
    struct assembler *assembler = emitter->assembler;
    const struct site *site = emitter->site;
    bool in_kernel = site->object->kind == OBJECT_KERNEL;
    if (!has_trampoline(emitter) || (in_kernel && emitter->context->at_return))
        return;
    if (emitter->context->at_return) {
        emit_frame(emitter);
        asm_call_routine(assembler, "uretprobe_fired");
        return;
    }
    /* If it cannot be read, a status stands in for it, and matches no trampoline. */
    struct site_emitter at_entry = *emitter;
    at_entry.site = site->kept;
    struct fetch_emitter fetches = {.site = &at_entry, .assembler = assembler};
    emit_fetch(&fetches, site->return_address);
    asm_place(assembler, &fetches.failed);
    asm_alu(assembler, BPF_MOV, BPF_REG_2, BPF_REG_0);
    emit_frame(emitter);
    asm_call_routine(assembler, in_kernel ? "kretprobe_arming" : "uretprobe_arming");
    asm_store(assembler, BPF_DW, BPF_REG_10, SLOT_ARMING, BPF_REG_0);
    if (in_kernel)
        emitter->diverted = site->return_address;
}

static void emit_call_open(const struct site_emitter *emitter)
{
    struct assembler *assembler = emitter->assembler;
    struct site_emitter at_entry = *emitter;
    at_entry.site = emitter->site->kept;
    emit_call_key(emitter);
    if (has_trampoline(emitter))
        asm_load(assembler, BPF_REG_3, BPF_REG_10, SLOT_ARMING);
    else
        asm_constant(assembler, BPF_REG_3, emitter->site->exit_count ? ARMING_RESUMED : 0);
    asm_constant(assembler, BPF_REG_4, at_entry.site->fixed_size);
    emit_goroutine(emitter, BPF_REG_5);
    asm_call_routine(assembler, "call_open");

    struct label done = {0};
    asm_jump_if_zero(assembler, BPF_REG_0, &done);
    asm_alu(assembler, BPF_MOV, REGISTER_RECORD, BPF_REG_0);
    for (size_t i = 0; i < at_entry.site->capture_count; i++)
        emit_value(&at_entry, at_entry.site->captures[i]);
    asm_place(assembler, &done);
}

/* A call whose return will be missed would never end. */
static void emit_inside_enter(const struct site_emitter *emitter)
{
    struct assembler *assembler = emitter->assembler;
    const struct object *object = emitter->site->object;
    bool in_program = object->kind == OBJECT_PROGRAM;
    struct label done = {0};
    if (has_trampoline(emitter)) {
        asm_load(assembler, BPF_REG_0, BPF_REG_10, SLOT_ARMING);
        asm_alu_constant(assembler, BPF_AND, BPF_REG_0, ARMING_MISSED);
        asm_jump_unless_zero(assembler, BPF_REG_0, &done);
    }
    emit_frame(emitter);
    asm_constant(assembler, BPF_REG_2, emitter->site->probe->inside_number);
    asm_constant(assembler, BPF_REG_3, in_program);
    asm_constant(assembler, BPF_REG_4, in_program && object->arch->entry_frame_offset);
    asm_call_routine(assembler, "inside_enter");
    asm_place(assembler, &done);
}

void emit_inside_leave(const struct site_emitter *emitter)
{
    emit_frame(emitter);
    asm_constant(emitter->assembler, BPF_REG_2, emitter->site->probe->inside_number);
    asm_call_routine(emitter->assembler,
                     emitter->site->probe->is_landing ? "inside_land" : "inside_leave");
}

static bool is_returning_exit(const struct site *site)
{
    return site->exit_kind == EXIT_RETURNS || site->exit_kind == EXIT_RETURNS_SHARED;
}

bool is_end_of_call(const struct site_emitter *emitter)
{
    return emitter->site->at_return ? emitter->context->at_return
                                    : is_returning_exit(emitter->site);
}

/* An exit with a uretprobe of its own escapes too, until that fires. */
void emit_call_step(const struct site_emitter *emitter)
{
    enum exit_kind kind = emitter->site->exit_kind;
    if (kind == EXIT_NOT && emitter->site->probe->inside_number)
        emit_inside_enter(emitter);
    if (!is_paired(emitter))
        return;
    if (kind == EXIT_NOT) {
        emit_call_open(emitter);
        return;
    }
    emit_call_key(emitter);
    if (kind == EXIT_ARRIVES) {
        emit_goroutine(emitter, BPF_REG_3);
        asm_call_routine(emitter->assembler, "call_arrives");
        return;
    }
    bool may_arrive = kind == EXIT_JUMPS || kind == EXIT_MAY_JUMP;
    asm_constant(emitter->assembler, BPF_REG_3,
                 (may_arrive ? CALL_JUMPING : 0) | (kind == EXIT_JUMPS ? 0 : CALL_MISSED));
    emit_goroutine(emitter, BPF_REG_4);
    asm_call_routine(emitter->assembler, "call_leaves");
}

void emit_call_find(const struct site_emitter *emitter, struct label *skip)
{
    if (!is_paired(emitter))
        return;
    emit_call_key(emitter);
    emit_goroutine(emitter, BPF_REG_3);
    asm_call_routine(emitter->assembler, "call_find");
    asm_store(emitter->assembler, BPF_DW, BPF_REG_10, SLOT_KEPT_RECORD, BPF_REG_0);
    if (emitter->site->exit_kind == EXIT_RETURNS_SHARED)
        asm_jump_if_zero(emitter->assembler, BPF_REG_0, skip);
}

void emit_call_close(const struct site_emitter *emitter)
{
    if (!is_paired(emitter))
        return;
    emit_call_key(emitter);
    emit_goroutine(emitter, BPF_REG_3);
    asm_call_routine(emitter->assembler, "call_close");
}

/* What is loaded at the return is up to date. */
static bool is_from_entry(const struct fetch *fetch)
{
    return fetch && fetch->op != FETCH_LOAD &&
           (fetch->op == FETCH_AT_ENTRY || is_from_entry(fetch->left) ||
            is_from_entry(fetch->right));
}

void emit_address(struct fetch_emitter *emitter, const struct fetch *address)
{
    emit_fetch(emitter, address);
    if (!is_by_goroutine(emitter->site->site) || !is_from_entry(address))
        return;
    asm_alu(emitter->assembler, BPF_MOV, BPF_REG_1, BPF_REG_0);
    asm_load(emitter->assembler, BPF_REG_2, BPF_REG_10, SLOT_KEPT_RECORD);
    asm_call_routine(emitter->assembler, "follow_moved_stack");
}

/* Leaves the kept record in r3, or fails. So it does if `kept`, which may be NULL, was not read. */
static void emit_kept_record(struct fetch_emitter *emitter, const struct value *kept)
{
    struct assembler *assembler = emitter->assembler;
    asm_load(assembler, BPF_REG_3, BPF_REG_10, SLOT_KEPT_RECORD);
    asm_constant(assembler, BPF_REG_0, STATUS_ENTRY_NOT_SEEN);
    asm_jump_if_zero(assembler, BPF_REG_3, &emitter->failed);
    if (!kept)
        return;
    asm_load_part(assembler, BPF_B, BPF_REG_0, BPF_REG_3, (int)kept->status_offset);
    asm_jump_unless_zero(assembler, BPF_REG_0, &emitter->failed);
}

void emit_kept_number(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    struct value wanted = value_kept_for(fetch);
    const struct value *kept = site_kept_value(emitter->site->site, &wanted);
    emit_kept_record(emitter, kept);
    asm_load(emitter->assembler, BPF_REG_0, BPF_REG_3, (int)kept->slot_offset);
}

void emit_duration(struct fetch_emitter *emitter)
{
    emit_kept_record(emitter, NULL);
    asm_load(emitter->assembler, BPF_REG_0, BPF_REG_3, offsetof(struct record, time_ns));
}

/* Loads one of a slot's two numbers, with a bound that the verifier can see. */
static void emit_bounded(struct fetch_emitter *emitter, unsigned target, size_t offset,
                         uint32_t most)
{
    struct assembler *assembler = emitter->assembler;
    asm_load_part(assembler, BPF_W, target, BPF_REG_3, (int)offset);
    asm_constant(assembler, BPF_REG_0, STATUS_BAD_ADDRESS);
    asm_constant(assembler, BPF_REG_1, most);
    asm_jump_if(assembler, BPF_JGT, target, BPF_REG_1, &emitter->failed);
}

void emit_kept_text(struct fetch_emitter *emitter, const struct value *value)
{
    struct assembler *assembler = emitter->assembler;
    const struct value *kept = site_kept_value(emitter->site->site, value);
    emit_kept_record(emitter, kept);
    emit_bounded(emitter, BPF_REG_4, kept->slot_offset + offsetof(struct record_string, length),
                 kept->string_read_size);
    emit_bounded(emitter, BPF_REG_2, kept->slot_offset + offsetof(struct record_string, offset),
                 kept->string_latest_start);
    asm_alu(assembler, BPF_ADD, BPF_REG_3, BPF_REG_2);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    asm_address(assembler, BPF_REG_2, REGISTER_RECORD, (int32_t)value->slot_offset);
    asm_constant(assembler, BPF_REG_5, value->string_latest_start);
    asm_call_routine(assembler, "append_kept_text");
}
