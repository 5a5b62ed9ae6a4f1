/* Reads the operands in a USDT note, such as "-4@%edi 8@16(%rax,%rdx,8)": for each argument a size,
 * and a place in the assembler's own syntax. What is not understood is unavailable. */
#pragma once

#include "arch/arch.h"
#include "plan/fetch.h"

struct marker_symbols {
    /* Gives a link-time address, or the reason why there is none. */
    enum value_status (*find)(const void *context, const char *name, uint64_t *address);
    const void *context;
};

struct marker_operand {
    unsigned size; /* in bytes; 0 if the note does not say */
    bool is_signed;
    bool is_float;
    bool in_memory;
    const struct fetch *fetch; /* the address, or else the bits themselves with junk above them */
};

struct marker_operands {
    struct marker_operand *items;
    size_t count;
};

struct marker_operands marker_operands_parse(struct arena *arena, const struct arch *arch,
                                             struct marker_symbols symbols, const char *text);
