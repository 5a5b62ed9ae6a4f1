/* Writes BPF instructions. Jumps go forward to labels, and calls go to routines by name; both
 * are bound later. A zeroed struct is an empty assembler. */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

struct routine_call {
    size_t instruction;
    const char *routine;
};

struct assembler {
    struct arena arena;
    struct bpf_insn *instructions;
    size_t count;
    struct routine_call *calls;
    size_t call_count;
    bool jump_too_far;
    size_t wrapped_start; /* of a second function, if there is one */
    /* Set by linking: where each function starts, and its type in that BTF. */
    struct bpf_func_info *functions;
    size_t function_count;
    int btf_fd;
};

/* The jumps that wait for a place. A zeroed struct has none. */
struct label {
    size_t *jumps;
    size_t count;
};

void assembler_deinit(struct assembler *assembler);

void asm_raw(struct assembler *assembler, struct bpf_insn instruction);

/* `op` is BPF_MOV, BPF_ADD and so on, on 64 bits. */
void asm_alu(struct assembler *assembler, unsigned op, unsigned target, unsigned source);
void asm_alu_constant(struct assembler *assembler, unsigned op, unsigned target, int32_t constant);
void asm_constant(struct assembler *assembler, unsigned target, uint64_t constant);
/* The verifier then takes the register for any number, even if it held a pointer. Paths that
 * differed only in what it knew meet again. */
void asm_forget(struct assembler *assembler, unsigned target);
/* target = base + offset */
void asm_address(struct assembler *assembler, unsigned target, unsigned base, int32_t offset);

void asm_load(struct assembler *assembler, unsigned target, unsigned base, int offset);
/* `size` is BPF_B, BPF_W or BPF_DW. */
void asm_load_part(struct assembler *assembler, unsigned size, unsigned target, unsigned base,
                   int offset);
void asm_store(struct assembler *assembler, unsigned size, unsigned base, int offset,
               unsigned source);

/* Adds `source` to the 64 bits that `address` points to. */
void asm_atomic_add(struct assembler *assembler, unsigned address, unsigned source);
void asm_map(struct assembler *assembler, unsigned target, int map_fd);

void asm_jump(struct assembler *assembler, struct label *label);
/* `condition` is BPF_JEQ, BPF_JSLT and so on. */
void asm_jump_if(struct assembler *assembler, unsigned condition, unsigned left, unsigned right,
                 struct label *label);
void asm_jump_if_zero(struct assembler *assembler, unsigned value, struct label *label);
void asm_jump_unless_zero(struct assembler *assembler, unsigned value, struct label *label);
void asm_place(struct assembler *assembler, const struct label *label);

void asm_call_helper(struct assembler *assembler, enum bpf_func_id helper);
void asm_call_routine(struct assembler *assembler, const char *routine);
void asm_return_zero(struct assembler *assembler);
