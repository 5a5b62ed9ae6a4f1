/* Copies instructions into a program: a routine's, in a form that every verifier accepts, or the
 * program's own, with routines in place of their calls. */
#pragma once

#include "emit/assembler.h"

struct code {
    const struct bpf_insn *instructions;
    size_t count;
};

/* Each returns the index in the program of each instruction, in the program's arena. */
const size_t *routine_copy(struct assembler *program, struct code routine);
/* As part of a function whose own variables take `stack_used` bytes. It keeps r6 to r9, which must
 * have been set, and runs on at the end instead of returning. */
const size_t *routine_copy_inline(struct assembler *program, struct code routine, int stack_used);

/* In bytes. The code must take a stack address by a move that an addition follows. */
int code_stack_used(struct code code);
/* Mends the jumps of a copy. `places` has the new index of each instruction. */
void code_mend_jumps(struct assembler *program, struct code original, const size_t *places);
