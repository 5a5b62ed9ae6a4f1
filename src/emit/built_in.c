#include "emit/built_in.h"

void emit_fact(struct fetch_emitter *emitter, enum hit_fact fact)
{
    struct assembler *assembler = emitter->assembler;
    switch (fact) {
    case FACT_PID:
        asm_call_routine(assembler, "current_pid");
        break;
    case FACT_TID:
        asm_call_routine(assembler, "current_tid");
        break;
    case FACT_TARGET:
        asm_call_routine(assembler, "target_pid");
        break;
    case FACT_UID:
        asm_call_helper(assembler, BPF_FUNC_get_current_uid_gid);
        break;
    case FACT_CPU:
        asm_call_helper(assembler, BPF_FUNC_get_smp_processor_id);
        break;
    case FACT_CGROUP:
        asm_call_helper(assembler, BPF_FUNC_get_current_cgroup_id);
        break;
    case FACT_TASK:
        asm_call_helper(assembler, BPF_FUNC_get_current_task);
        break;
    case FACT_COMM_START:
    case FACT_COMM_END:
        asm_constant(assembler, BPF_REG_1, fact == FACT_COMM_END);
        asm_call_routine(assembler, "comm_word");
        break;
    case FACT_EVENT:
    case FACT_FUNCTION:
        asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_SITE_ID);
        asm_constant(assembler, BPF_REG_2, fact == FACT_FUNCTION);
        asm_call_routine(assembler, "site_name");
        break;
    }
}

/* After a routine that returns a number, or else a negated status. */
static void emit_fail_if_negative(struct fetch_emitter *emitter)
{
    struct assembler *assembler = emitter->assembler;
    struct label succeeded = {0};
    asm_constant(assembler, BPF_REG_1, 0);
    asm_jump_if(assembler, BPF_JSGE, BPF_REG_0, BPF_REG_1, &succeeded);
    asm_alu_constant(assembler, BPF_NEG, BPF_REG_0, 0);
    asm_jump(assembler, &emitter->failed);
    asm_place(assembler, &succeeded);
}

void emit_pid_number(struct fetch_emitter *emitter, const struct fetch *fetch)
{
    struct assembler *assembler = emitter->assembler;
    emit_fetch(emitter, fetch->left);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, BPF_REG_0);
    asm_constant(assembler, BPF_REG_2, fetch->number);
    asm_call_routine(assembler, "pid_number");
    emit_fail_if_negative(emitter);
}
