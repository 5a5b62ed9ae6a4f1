/* What a function's machine code says about a site in it. DWARF is taken on trust for values,
 * but not for where a breakpoint may be written. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "image/image.h"

/* Why a uprobe at `address` could harm the program, or NULL. Decodes from `start`, which is
 * known to begin an instruction. */
const char *code_uprobe_hazard(const struct image *image, uint64_t start, uint64_t address);

/* Whether each call of `function` passes `address` exactly once, as far as its jumps show.
 * `address` is its entry, or in the run of code that follows the entry. */
bool code_runs_once_per_call(const struct image *image, const struct symbol *function,
                             uint64_t address);
