/* Copies a routine's instructions into a program, in a form that every verifier accepts. */
#pragma once

#include "emit/assembler.h"

/* Returns the index in the program of each instruction, in the program's arena. */
const size_t *routine_copy(struct assembler *program, const struct bpf_insn *instructions,
                           size_t count);
