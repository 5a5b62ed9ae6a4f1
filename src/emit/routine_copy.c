#include "emit/routine_copy.h"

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

/* clang may put the end of a loop in front of its start, and Linux 5.10 lets only a jump close a
 * loop. So a jump by 0 goes wherever code runs on into a label; the kernel takes it out again. */
const size_t *routine_copy(struct assembler *program, const struct bpf_insn *instructions,
                           size_t count)
{
    bool *is_label = arena_alloc(&program->arena, count * sizeof *is_label);
    size_t *places = arena_alloc(&program->arena, count * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        if (is_jump(instructions[i]))
            is_label[target_of(instructions, i)] = true;
    }
    for (size_t i = 0; i < count; i++) {
        if (i && is_label[i] && !is_jump(instructions[i - 1]) &&
            instructions[i - 1].code != (BPF_JMP | BPF_EXIT))
            asm_raw(program, (struct bpf_insn){.code = BPF_JMP | BPF_JA});
        places[i] = program->count;
        asm_raw(program, instructions[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (is_jump(instructions[i]))
            program->instructions[places[i]].off =
                (int16_t)(places[target_of(instructions, i)] - places[i] - 1);
    }
    return places;
}
