#include "emit/fetch.h"

#include "emit/built_in.h"
#include "emit/call.h"
#include "emit/context.h"
#include "emit/marks.h"
#include "emit/pairing.h"

const char *pick_routine(const struct fetch_emitter *emitter, const char *name,
                         enum address_space space)
{
    const char *in_user = emitter->site->context->may_sleep ? "user_sleeping" : "user";
    return arena_printf(&emitter->assembler->arena, "%s_%s", name,
                        space == SPACE_BY_ADDRESS ? "by_address" : in_user);
}

static void emit_load(struct fetch_emitter *emitter, const struct fetch *load)
{
    struct assembler *assembler = emitter->assembler;
    emit_address(emitter, load->left);
    asm_alu(assembler, BPF_MOV, BPF_REG_3, BPF_REG_0);
    asm_constant(assembler, BPF_REG_2, 0);
    asm_store(assembler, BPF_DW, BPF_REG_10, SLOT_LOADED, BPF_REG_2);
    asm_address(assembler, BPF_REG_1, BPF_REG_10, SLOT_LOADED);
    asm_constant(assembler, BPF_REG_2, load->bits / 8);
    asm_call_routine(assembler, pick_routine(emitter, "load", load->space));
    asm_jump_unless_zero(assembler, BPF_REG_0, &emitter->failed);
    asm_load(assembler, BPF_REG_0, BPF_REG_10, SLOT_LOADED);
}

static void emit_extend(struct fetch_emitter *emitter, const struct fetch *extend)
{
    int32_t unused_bits = 64 - (int32_t)extend->bits;
    emit_fetch(emitter, extend->left);
    asm_alu_constant(emitter->assembler, BPF_LSH, BPF_REG_0, unused_bits);
    asm_alu_constant(emitter->assembler, extend->op == FETCH_SIGN_EXTEND ? BPF_ARSH : BPF_RSH,
                     BPF_REG_0, unused_bits);
}

/* Leaves them in r0 and r1. With the deeper one first, the stack grows by the logarithm of a
 * tree's size at most. */
static void emit_operands(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    struct assembler *assembler = emitter->assembler;
    bool right_first = fetch->right->temporaries > fetch->left->temporaries;
    emit_fetch(emitter, right_first ? fetch->right : fetch->left);
    if (fetch->right->op == FETCH_CONSTANT) {
        asm_constant(assembler, BPF_REG_1, fetch->right->number);
        return;
    }
    int slot = SLOT_LOADED - SLOT_SIZE * ++emitter->temporaries;
    asm_store(assembler, BPF_DW, BPF_REG_10, slot, BPF_REG_0);
    emit_fetch(emitter, right_first ? fetch->left : fetch->right);
    if (!right_first)
        asm_alu(assembler, BPF_MOV, BPF_REG_1, BPF_REG_0);
    asm_load(assembler, right_first ? BPF_REG_1 : BPF_REG_0, BPF_REG_10, slot);
    emitter->temporaries--;
}

/* The BPF operation, or for a comparison the jump that is taken when it holds. */
static unsigned code_of(enum fetch_op op)
{
    static const unsigned codes[] = {
        [FETCH_ADD] = BPF_ADD,
        [FETCH_SUBTRACT] = BPF_SUB,
        [FETCH_MULTIPLY] = BPF_MUL,
        [FETCH_AND] = BPF_AND,
        [FETCH_OR] = BPF_OR,
        [FETCH_XOR] = BPF_XOR,
        [FETCH_SHIFT_LEFT] = BPF_LSH,
        [FETCH_SHIFT_RIGHT] = BPF_RSH,
        [FETCH_SHIFT_RIGHT_SIGNED] = BPF_ARSH,
        [FETCH_DIVIDE] = BPF_DIV,
        [FETCH_DIVIDE_SIGNED] = BPF_DIV,
        [FETCH_REMAINDER] = BPF_MOD,
        [FETCH_REMAINDER_SIGNED] = BPF_MOD,
        [FETCH_EQUAL] = BPF_JEQ,
        [FETCH_NOT_EQUAL] = BPF_JNE,
        [FETCH_LESS] = BPF_JSLT,
        [FETCH_LESS_OR_EQUAL] = BPF_JSLE,
        [FETCH_LESS_UNSIGNED] = BPF_JLT,
        [FETCH_LESS_OR_EQUAL_UNSIGNED] = BPF_JLE,
    };
    return codes[op];
}

/* The jump is always taken. It is conditional because the verifier refuses code that no jump or
 * fall-through leads to, as would be the case behind it. */
static void emit_failure(struct fetch_emitter *emitter, enum value_status status)
{
    asm_constant(emitter->assembler, BPF_REG_0, status);
    asm_jump_unless_zero(emitter->assembler, BPF_REG_0, &emitter->failed);
}

static void emit_below(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    struct label inside = {0};
    emit_fetch(emitter, fetch->left);
    asm_constant(emitter->assembler, BPF_REG_1, fetch->number);
    asm_jump_if(emitter->assembler, BPF_JLT, BPF_REG_0, BPF_REG_1, &inside);
    emit_failure(emitter, fetch->failure);
    asm_place(emitter->assembler, &inside);
}

/* Negates `target` if `sign` is all ones, and leaves it if `sign` is 0. */
static void emit_negate_if(struct assembler *assembler, unsigned target, unsigned sign)
{
    asm_alu(assembler, BPF_XOR, target, sign);
    asm_alu(assembler, BPF_SUB, target, sign);
}

static void emit_split_sign(struct assembler *assembler, unsigned number, unsigned sign)
{
    asm_alu(assembler, BPF_MOV, sign, number);
    asm_alu_constant(assembler, BPF_ARSH, sign, 63);
    emit_negate_if(assembler, number, sign);
}

/* BPF divides by zero without complaint, and has no signed division before Linux 6.6. Working on
 * magnitudes takes no branch for the verifier to follow. */
static void emit_division(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    struct assembler *assembler = emitter->assembler;
    emit_operands(emitter, fetch);
    if (fetch->right->op != FETCH_CONSTANT) {
        struct label divisible = {0};
        asm_jump_unless_zero(assembler, BPF_REG_1, &divisible);
        emit_failure(emitter, STATUS_DIVISION_BY_ZERO);
        asm_place(assembler, &divisible);
    }
    if (fetch->op == FETCH_DIVIDE || fetch->op == FETCH_REMAINDER) {
        asm_alu(assembler, code_of(fetch->op), BPF_REG_0, BPF_REG_1);
        return;
    }
    emit_split_sign(assembler, BPF_REG_0, BPF_REG_2);
    emit_split_sign(assembler, BPF_REG_1, BPF_REG_3);
    asm_alu(assembler, code_of(fetch->op), BPF_REG_0, BPF_REG_1);
    if (fetch->op == FETCH_DIVIDE_SIGNED)
        asm_alu(assembler, BPF_XOR, BPF_REG_2, BPF_REG_3);
    emit_negate_if(assembler, BPF_REG_0, BPF_REG_2);
}

static void emit_choice(struct fetch_emitter *emitter, const struct fetch *condition,
                        const struct fetch *if_true, const struct fetch *if_false)
{
    struct assembler *assembler = emitter->assembler;
    struct label holds = {0};
    struct label chosen = {0};
    if (fetch_op_compares(condition->op)) {
        emit_operands(emitter, condition);
        asm_jump_if(assembler, code_of(condition->op), BPF_REG_0, BPF_REG_1, &holds);
    } else {
        emit_fetch(emitter, condition);
        asm_jump_unless_zero(assembler, BPF_REG_0, &holds);
    }
    emit_fetch(emitter, if_false);
    asm_jump(assembler, &chosen);
    asm_place(assembler, &holds);
    emit_fetch(emitter, if_true);
    asm_place(assembler, &chosen);
}

static void emit_switch(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    struct assembler *assembler = emitter->assembler;
    struct label chosen = {0};
    emit_fetch(emitter, fetch->condition);
    for (size_t i = 0; i < fetch->case_count; i++) {
        struct label differs = {0};
        asm_constant(assembler, BPF_REG_1, fetch->cases[i].number);
        asm_jump_if(assembler, BPF_JNE, BPF_REG_0, BPF_REG_1, &differs);
        emit_fetch(emitter, fetch->cases[i].value);
        asm_jump(assembler, &chosen);
        asm_place(assembler, &differs);
    }
    emit_fetch(emitter, fetch->right);
    asm_place(assembler, &chosen);
}

static void emit_binary(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    static const struct fetch zero = {.op = FETCH_CONSTANT, .number = 0};
    static const struct fetch one = {.op = FETCH_CONSTANT, .number = 1};
    if (fetch_op_compares(fetch->op)) {
        emit_choice(emitter, fetch, &one, &zero);
    } else if (fetch_op_divides(fetch->op)) {
        emit_division(emitter, fetch);
    } else {
        emit_operands(emitter, fetch);
        asm_alu(emitter->assembler, code_of(fetch->op), BPF_REG_0, BPF_REG_1);
    }
}

/* A return instruction has yet to pop its address. */
static void emit_site_register(const struct site_emitter *emitter, uint64_t number)
{
    const struct arch *arch = emitter->site->object->arch;
    emit_register(emitter, number);
    if (emitter->site->exit_kind && !emitter->site->at_return && number == arch->stack_pointer)
        asm_alu_constant(emitter->assembler, BPF_ADD, BPF_REG_0, (int32_t)arch->entry_frame_offset);
}

void emit_fetch(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    if (fetch_equal(fetch, emitter->site->diverted)) {
        emit_failure(emitter, STATUS_DIVERTED);
        return;
    }
    switch (fetch->op) {
    case FETCH_UNAVAILABLE:
        emit_failure(emitter, fetch->status);
        break;
    case FETCH_BELOW:
        emit_below(emitter, fetch);
        break;
    case FETCH_SELECT:
        emit_choice(emitter, fetch->condition, fetch->left, fetch->right);
        break;
    case FETCH_SWITCH:
        emit_switch(emitter, fetch);
        break;
    case FETCH_CONSTANT:
        asm_constant(emitter->assembler, BPF_REG_0, fetch->number);
        break;
    case FETCH_REGISTER:
        emit_site_register(emitter->site, fetch->number);
        break;
    case FETCH_LOAD_BIAS:
        if (emitter->site->site->kept)
            emit_kept_number(emitter, fetch);
        else
            emit_load_bias(emitter->site);
        break;
    case FETCH_AT_ENTRY:
        emit_kept_number(emitter, fetch);
        break;
    case FETCH_DURATION:
        emit_duration(emitter);
        break;
    case FETCH_FACT:
        emit_fact(emitter, (enum hit_fact)fetch->number);
        break;
    case FETCH_PID_NUMBER:
        emit_pid_number(emitter, fetch);
        break;
    case FETCH_CALL:
        emit_call(emitter, fetch);
        break;
    case FETCH_MARK:
        emit_mark_address(emitter, fetch);
        break;
    case FETCH_RECORD:
        emit_record_address(emitter->site);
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
