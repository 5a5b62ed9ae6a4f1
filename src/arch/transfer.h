/* How an instruction moves whole words between registers and memory, in terms that suit any
 * processor. It is enough to follow a pointer through a function, and says nothing of arithmetic.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/reader.h"

enum {
    TERM_NO_BASE = 0xff
};

/* A register plus an offset, or the memory at that address. */
struct term {
    uint8_t base; /* a DWARF number */
    int64_t offset;
    bool is_inexact; /* something more is added, or only a part is taken */
    unsigned size;   /* of the memory; 0 for the sum itself */
};

struct assignment {
    struct term to; /* a register or memory */
    struct term from;
};

enum transfer_control {
    CONTROL_ONWARD,
    CONTROL_JUMP,
    CONTROL_CALL,
    CONTROL_RETURN,
    CONTROL_TRAP,
};

struct transfer {
    unsigned length;
    enum transfer_control control;
    struct term target;  /* of a jump or a call */
    bool is_conditional; /* it may do nothing instead */
    bool is_choice;      /* it makes just one of its assignments */
    bool builds_address; /* it assigns a number that later instructions make an address from */

    struct assignment assignments[3]; /* in order */
    size_t assignment_count;
    uint64_t spoiled_registers; /* written in some other way, or that a callee may write */
    unsigned result_register;   /* of a call or a return */
};

struct arch;
struct instruction;

struct term term_constant(uint64_t number);
/* Appends an assignment. A register that it fills no longer counts as spoiled. */
void transfer_assign(struct transfer *transfer, struct term to, struct term from);
/* All that a decoded instruction shows, which leaves out constants, choices and traps. `pointer` is
 * the register that an indirect branch, or a store that is not followed, gets its address from. */
struct transfer transfer_of(const struct arch *arch, const struct instruction *instruction,
                            uint8_t pointer);
