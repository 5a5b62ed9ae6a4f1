#include "emit/value.h"

#include "bpf/control.h"

/* On the BPF stack. The temporaries are below the slot that loads go to. */
enum {
    STACK_SLOT_SIZE = 8,
    LOADED_SLOT = -STACK_SLOT_SIZE
};

struct fetch_emitter {
    const struct site_emitter *site;
    struct assembler *assembler;
    struct label failed; /* reached with a status in r0 */
    int temporaries;
};

static void emit_fetch(struct fetch_emitter *emitter, const struct fetch *fetch);

static const char *pick_routine(const struct fetch_emitter *emitter, enum address_space space,
                                bool is_string)
{
    if (space == SPACE_BY_ADDRESS)
        return is_string ? "string_by_address" : "load_by_address";
    if (emitter->site->may_sleep)
        return is_string ? "string_user_sleeping" : "load_user_sleeping";
    return is_string ? "string_user" : "load_user";
}

static void emit_register(struct fetch_emitter *emitter, uint64_t number)
{
    const struct arch *arch = emitter->site->site->probe->object->arch;
    asm_load(emitter->assembler, BPF_REG_0, REGISTER_CONTEXT, arch->registers[number].saved_offset);
}

/* One uprobe serves processes that loaded the file at different addresses, and KASLR moves the
 * kernel. Both move by whole pages, which hides that a kprobe's saved address is a byte late. */
static void emit_load_bias(struct fetch_emitter *emitter)
{
    const struct site *site = emitter->site->site;
    emit_register(emitter, site->probe->object->arch->instruction_pointer);
    asm_constant(emitter->assembler, BPF_REG_1, site->address);
    asm_alu(emitter->assembler, BPF_SUB, BPF_REG_0, BPF_REG_1);
    asm_alu_constant(emitter->assembler, BPF_AND, BPF_REG_0, -SMALLEST_PAGE);
}

static void emit_load(struct fetch_emitter *emitter, const struct fetch *load)
{
    struct assembler *assembler = emitter->assembler;
    emit_fetch(emitter, load->left);
    asm_alu(assembler, BPF_MOV, BPF_REG_3, BPF_REG_0);
    asm_constant(assembler, BPF_REG_2, 0);
    asm_store(assembler, BPF_DW, BPF_REG_10, LOADED_SLOT, BPF_REG_2);
    asm_address(assembler, BPF_REG_1, BPF_REG_10, LOADED_SLOT);
    asm_constant(assembler, BPF_REG_2, load->bits / 8);
    asm_call_routine(assembler, pick_routine(emitter, load->space, false));
    asm_jump_unless_zero(assembler, BPF_REG_0, &emitter->failed);
    asm_load(assembler, BPF_REG_0, BPF_REG_10, LOADED_SLOT);
}

static void emit_extend(struct fetch_emitter *emitter, const struct fetch *extend)
{
    int32_t unused_bits = 64 - (int32_t)extend->bits;
    emit_fetch(emitter, extend->left);
    asm_alu_constant(emitter->assembler, BPF_LSH, BPF_REG_0, unused_bits);
    asm_alu_constant(emitter->assembler, extend->op == FETCH_SIGN_EXTEND ? BPF_ARSH : BPF_RSH,
                     BPF_REG_0, unused_bits);
}

/* Leaves them in r0 and r1. */
static void emit_operands(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    struct assembler *assembler = emitter->assembler;
    emit_fetch(emitter, fetch->left);
    if (fetch->right->op == FETCH_CONSTANT) {
        asm_constant(assembler, BPF_REG_1, fetch->right->number);
        return;
    }
    int slot = LOADED_SLOT - STACK_SLOT_SIZE * ++emitter->temporaries;
    asm_store(assembler, BPF_DW, BPF_REG_10, slot, BPF_REG_0);
    emit_fetch(emitter, fetch->right);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, BPF_REG_0);
    asm_load(assembler, BPF_REG_0, BPF_REG_10, slot);
    emitter->temporaries--;
}

static void emit_binary(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    static const struct {
        unsigned code;
        bool compares;
    } operations[] = {
        [FETCH_ADD] = {BPF_ADD, false},
        [FETCH_SUBTRACT] = {BPF_SUB, false},
        [FETCH_MULTIPLY] = {BPF_MUL, false},
        [FETCH_AND] = {BPF_AND, false},
        [FETCH_OR] = {BPF_OR, false},
        [FETCH_XOR] = {BPF_XOR, false},
        [FETCH_SHIFT_LEFT] = {BPF_LSH, false},
        [FETCH_SHIFT_RIGHT] = {BPF_RSH, false},
        [FETCH_SHIFT_RIGHT_SIGNED] = {BPF_ARSH, false},
        [FETCH_EQUAL] = {BPF_JEQ, true},
        [FETCH_NOT_EQUAL] = {BPF_JNE, true},
        [FETCH_LESS] = {BPF_JSLT, true},
        [FETCH_LESS_OR_EQUAL] = {BPF_JSLE, true},
    };
    struct assembler *assembler = emitter->assembler;
    unsigned code = operations[fetch->op].code;
    emit_operands(emitter, fetch);
    if (!operations[fetch->op].compares) {
        asm_alu(assembler, code, BPF_REG_0, BPF_REG_1);
        return;
    }
    struct label holds = {0};
    asm_alu(assembler, BPF_MOV, BPF_REG_2, BPF_REG_0);
    asm_constant(assembler, BPF_REG_0, 1);
    asm_jump_if(assembler, code, BPF_REG_2, BPF_REG_1, &holds);
    asm_constant(assembler, BPF_REG_0, 0);
    asm_place(assembler, &holds);
}

/* Leaves the number in r0. An unavailable fetch is never captured, so it never gets here. */
static void emit_fetch(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    switch (fetch->op) {
    case FETCH_CONSTANT:
        asm_constant(emitter->assembler, BPF_REG_0, fetch->number);
        break;
    case FETCH_REGISTER:
        emit_register(emitter, fetch->number);
        break;
    case FETCH_LOAD_BIAS:
        emit_load_bias(emitter);
        break;
    case FETCH_LOAD:
        emit_load(emitter, fetch);
        break;
    case FETCH_ZERO_EXTEND:
    case FETCH_SIGN_EXTEND:
        emit_extend(emitter, fetch);
        break;
    default:
        emit_binary(emitter, fetch);
    }
}

static void emit_string(struct fetch_emitter *emitter, const struct value *value)
{
    struct assembler *assembler = emitter->assembler;
    emit_fetch(emitter, value->fetch);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    asm_address(assembler, BPF_REG_2, REGISTER_RECORD, (int32_t)value->slot_offset);
    asm_alu(assembler, BPF_MOV, BPF_REG_3, BPF_REG_0);
    asm_constant(assembler, BPF_REG_4, value->string_read_size);
    asm_constant(assembler, BPF_REG_5, value->string_latest_start);
    asm_call_routine(assembler, pick_routine(emitter, value->string_space, true));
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
    if (value->kind == VALUE_STRING)
        emit_string(&fetches, value);
    else
        emit_number(&fetches, value);
    asm_place(emitter->assembler, &fetches.failed);
    asm_store(emitter->assembler, BPF_B, REGISTER_RECORD, (int)value->status_offset, BPF_REG_0);
}
