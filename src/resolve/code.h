/* What a function's machine code says about a site in it, where DWARF is silent or cannot be
 * taken on trust. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "image/image.h"

/* False if the file has no instruction there. */
bool code_instruction_at(const struct image *image, uint64_t address,
                         struct instruction *instruction);

/* A function's global entry: the start of its first range. 0 if it has no code. */
uint64_t code_entry_of(Dwarf_Die *function);

/* The first instruction that every call of the function at `start` passes: its local entry. In Go,
 * that is behind the check of the stack. */
uint64_t code_local_entry(const struct image *image, uint64_t start);
/* Whether `address` is from the global entry at `start` up to and including the local one. */
bool code_is_entry(const struct image *image, uint64_t start, uint64_t address);

/* Why a uprobe at `address` could harm the program, or NULL. Decodes from `start`, the
 * function's first instruction, where there are no local variables yet for a nop to endanger. */
const char *code_uprobe_hazard(const struct image *image, uint64_t start, uint64_t address);

/* Whether each call of `function` passes `address` exactly once, as far as its jumps show.
 * `address` is its entry, or in the run of code that follows the entry. */
bool code_runs_once_per_call(const struct image *image, const struct symbol *function,
                             uint64_t address);

/* Skips what only tools put at an entry: endbr64, room for patching, and a call to __fentry__. */
uint64_t code_after_hooks(const struct image *image, const struct symbol *function);

/* The registers, a bit for each, whose entry values `function` moves or stores before its first
 * branch or call. They must hold something that the caller passed. */
uint64_t code_registers_taken_in(const struct image *image, const struct symbol *function);
