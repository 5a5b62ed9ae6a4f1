/* The unwind tables, .eh_frame and .debug_frame: where a function's frame is at each instruction.
 */
#pragma once

#include "image/image.h"

/* NULL if neither table covers `address`. */
Dwarf_Frame *unwind_row(const struct image *image, uint64_t address);
void unwind_row_destroy(Dwarf_Frame **row);

/* The frame address is `base` plus `offset`. */
struct frame_rule {
    unsigned base; /* NO_REGISTER if there is no rule, or it is an expression */
    int64_t offset;
};

struct frame_rule unwind_rule(const struct image *image, uint64_t address);
/* True only where the unwind tables say that the function has moved the stack pointer. */
bool unwind_has_frame(const struct image *image, uint64_t address);
/* Whether the stack pointer at `address` is where the prologue of the function at `entry` leaves
 * it: not on its way there or back, and with no arguments pushed. For a frame that is found by
 * the stack pointer, in code from LLVM. */
bool unwind_stack_is_settled(const struct image *image, uint64_t entry, uint64_t address);
