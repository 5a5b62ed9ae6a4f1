#include "emit/assembler.h"

void assembler_deinit(struct assembler *assembler)
{
    arena_deinit(&assembler->arena);
}

void asm_raw(struct assembler *assembler, struct bpf_insn instruction)
{
    assembler->instructions = arena_grow(&assembler->arena, assembler->instructions,
                                         assembler->count, sizeof instruction);
    assembler->instructions[assembler->count++] = instruction;
}

static void put(struct assembler *assembler, unsigned code, unsigned target, unsigned source,
                int offset, int32_t constant)
{
    asm_raw(assembler, (struct bpf_insn){.code = (uint8_t)code,
                                         .dst_reg = target & 0xf,
                                         .src_reg = source & 0xf,
                                         .off = (int16_t)offset,
                                         .imm = constant});
}

void asm_alu(struct assembler *assembler, unsigned op, unsigned target, unsigned source)
{
    put(assembler, BPF_ALU64 | op | BPF_X, target, source, 0, 0);
}

void asm_alu_constant(struct assembler *assembler, unsigned op, unsigned target, int32_t constant)
{
    put(assembler, BPF_ALU64 | op | BPF_K, target, 0, 0, constant);
}

void asm_constant(struct assembler *assembler, unsigned target, uint64_t constant)
{
    if ((int64_t)constant == (int32_t)constant) {
        asm_alu_constant(assembler, BPF_MOV, target, (int32_t)constant);
        return;
    }
    put(assembler, BPF_LD | BPF_DW, target, 0, 0, (int32_t)constant);
    put(assembler, 0, 0, 0, 0, (int32_t)(constant >> 32));
}

void asm_address(struct assembler *assembler, unsigned target, unsigned base, int32_t offset)
{
    asm_alu(assembler, BPF_MOV, target, base);
    asm_alu_constant(assembler, BPF_ADD, target, offset);
}

void asm_load(struct assembler *assembler, unsigned target, unsigned base, int offset)
{
    asm_load_part(assembler, BPF_DW, target, base, offset);
}

void asm_load_part(struct assembler *assembler, unsigned size, unsigned target, unsigned base,
                   int offset)
{
    put(assembler, BPF_LDX | BPF_MEM | size, target, base, offset, 0);
}

void asm_store(struct assembler *assembler, unsigned size, unsigned base, int offset,
               unsigned source)
{
    put(assembler, BPF_STX | BPF_MEM | size, base, source, offset, 0);
}

void asm_atomic_add(struct assembler *assembler, unsigned address, unsigned source)
{
    put(assembler, BPF_STX | BPF_ATOMIC | BPF_DW, address, source, 0, BPF_ADD);
}

void asm_map(struct assembler *assembler, unsigned target, int map_fd)
{
    put(assembler, BPF_LD | BPF_DW, target, BPF_PSEUDO_MAP_FD, 0, map_fd);
    put(assembler, 0, 0, 0, 0, 0);
}

static void put_jump(struct assembler *assembler, unsigned code, unsigned left, unsigned right,
                     struct label *label)
{
    label->jumps = arena_grow(&assembler->arena, label->jumps, label->count, sizeof *label->jumps);
    label->jumps[label->count++] = assembler->count;
    put(assembler, BPF_JMP | code, left, right, 0, 0);
}

void asm_jump(struct assembler *assembler, struct label *label)
{
    put_jump(assembler, BPF_JA, 0, 0, label);
}

void asm_jump_if(struct assembler *assembler, unsigned condition, unsigned left, unsigned right,
                 struct label *label)
{
    put_jump(assembler, condition | BPF_X, left, right, label);
}

void asm_jump_if_zero(struct assembler *assembler, unsigned value, struct label *label)
{
    put_jump(assembler, BPF_JEQ | BPF_K, value, 0, label);
}

void asm_jump_unless_zero(struct assembler *assembler, unsigned value, struct label *label)
{
    put_jump(assembler, BPF_JNE | BPF_K, value, 0, label);
}

void asm_place(struct assembler *assembler, const struct label *label)
{
    for (size_t i = 0; i < label->count; i++) {
        size_t distance = assembler->count - label->jumps[i] - 1;
        assembler->jump_too_far |= distance > INT16_MAX;
        assembler->instructions[label->jumps[i]].off = (int16_t)distance;
    }
}

void asm_call_helper(struct assembler *assembler, enum bpf_func_id helper)
{
    put(assembler, BPF_JMP | BPF_CALL, 0, 0, 0, (int32_t)helper);
}

void asm_call_routine(struct assembler *assembler, const char *routine)
{
    assembler->calls = arena_grow(&assembler->arena, assembler->calls, assembler->call_count,
                                  sizeof *assembler->calls);
    assembler->calls[assembler->call_count++] = (struct routine_call){assembler->count, routine};
    put(assembler, BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, 0);
}

void asm_return_zero(struct assembler *assembler)
{
    asm_constant(assembler, BPF_REG_0, 0);
    put(assembler, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

void asm_forget(struct assembler *assembler, unsigned target)
{
    asm_alu_constant(assembler, BPF_NEG, target, 0);
    asm_alu_constant(assembler, BPF_NEG, target, 0);
}
