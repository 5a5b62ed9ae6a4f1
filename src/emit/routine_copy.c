#include "emit/routine_copy.h"

#include "base/attributes.h"

static bool is_jump(struct bpf_insn instruction)
{
    unsigned class = BPF_CLASS(instruction.code);
    unsigned op = BPF_OP(instruction.code);
    return (class == BPF_JMP || class == BPF_JMP32) && op != BPF_CALL && op != BPF_EXIT;
}

static size_t target_of(const struct bpf_insn *instructions, size_t jump)
{
    return jump + 1 + (size_t)instructions[jump].off;
}

static bool is_exit(struct bpf_insn instruction)
{
    return instruction.code == (BPF_JMP | BPF_EXIT);
}

static bool takes_stack_address(struct bpf_insn instruction)
{
    return instruction.code == (BPF_ALU64 | BPF_MOV | BPF_X) && instruction.src_reg == BPF_REG_10;
}

static bool accesses_stack(struct bpf_insn instruction)
{
    unsigned class = BPF_CLASS(instruction.code);
    return class == BPF_LDX
               ? instruction.src_reg == BPF_REG_10
               : (class == BPF_ST || class == BPF_STX) && instruction.dst_reg == BPF_REG_10;
}

int code_stack_used(struct code code)
{
    int used = 0;
    for (const struct bpf_insn *at = code.instructions; at < code.instructions + code.count; at++) {
        if (accesses_stack(*at))
            used = LARGER(used, -at->off);
        else if (takes_stack_address(*at))
            used = LARGER(used, -at[1].imm);
    }
    return used;
}

void code_mend_jumps(struct assembler *program, struct code original, const size_t *places)
{
    for (size_t i = 0; i < original.count; i++) {
        if (is_jump(original.instructions[i]))
            program->instructions[places[i]].off =
                (int16_t)(places[target_of(original.instructions, i)] - places[i] - 1);
    }
}

/* With an `end`, the stack lies `depth` bytes lower, and a return jumps there. */
static void copy_instruction(struct assembler *program, struct bpf_insn instruction, int depth,
                             struct label *end)
{
    if (end && is_exit(instruction)) {
        asm_jump(program, end);
        return;
    }
    if (accesses_stack(instruction))
        instruction.off = (int16_t)(instruction.off - depth);
    asm_raw(program, instruction);
    if (depth && takes_stack_address(instruction))
        asm_alu_constant(program, BPF_ADD, instruction.dst_reg, -depth);
}

/* clang may put the end of a loop in front of its start, and Linux 5.10 lets only a jump close a
 * loop. So a jump by 0 goes wherever code runs on into a label; the kernel takes it out again. */
static const size_t *copy(struct assembler *program, struct code routine, int depth,
                          struct label *end)
{
    const struct bpf_insn *instructions = routine.instructions;
    bool *is_label = arena_alloc(&program->arena, routine.count * sizeof *is_label);
    size_t *places = arena_alloc(&program->arena, routine.count * sizeof *places);
    bool has_loop = false;
    for (size_t i = 0; i < routine.count; i++) {
        if (is_jump(instructions[i])) {
            is_label[target_of(instructions, i)] = true;
            has_loop |= instructions[i].off < 0;
        }
    }
    for (size_t i = 0; i < routine.count; i++) {
        if (i && has_loop && is_label[i] && !is_jump(instructions[i - 1]) &&
            !is_exit(instructions[i - 1]))
            asm_raw(program, (struct bpf_insn){.code = BPF_JMP | BPF_JA});
        places[i] = program->count;
        copy_instruction(program, instructions[i], depth, end);
    }
    code_mend_jumps(program, routine, places);
    return places;
}

const size_t *routine_copy(struct assembler *program, struct code routine)
{
    return copy(program, routine, 0, NULL);
}

static bool may_write(struct code code, unsigned number)
{
    for (size_t i = 0; i < code.count; i++) {
        if (code.instructions[i].dst_reg == number)
            return true;
    }
    return false;
}

const size_t *routine_copy_inline(struct assembler *program, struct code routine, int stack_used)
{
    int slots[MAX_BPF_REG] = {0};
    for (unsigned number = BPF_REG_6; number <= BPF_REG_9; number++) {
        if (!may_write(routine, number))
            continue;
        stack_used += (int)sizeof(uint64_t);
        slots[number] = -stack_used;
        asm_store(program, BPF_DW, BPF_REG_10, slots[number], number);
    }
    struct label end = {0};
    const size_t *places = copy(program, routine, stack_used, &end);
    asm_place(program, &end);
    for (unsigned number = BPF_REG_6; number <= BPF_REG_9; number++) {
        if (slots[number])
            asm_load(program, number, BPF_REG_10, slots[number]);
    }
    return places;
}
