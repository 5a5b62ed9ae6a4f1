/* The arithmetic half of DWARF's expression machine: a stack of fetches, and the operations
 * that need nothing but the stack. After a failure, the result is unavailable. */
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"
#include "plan/fetch.h"

enum {
    DWARF_STACK_DEPTH = 32
};

struct dwarf_stack_entry {
    const struct fetch *fetch;
    unsigned bits;    /* 64 unless DW_OP_convert gave it a type */
    bool is_unsigned; /* an entry without a type compares as signed */
};

struct dwarf_stack {
    struct arena *arena;
    enum address_space space;
    struct dwarf_stack_entry entries[DWARF_STACK_DEPTH];
    size_t depth;
    enum value_status failure;
};

void dwarf_stack_init(struct dwarf_stack *stack, struct arena *arena, enum address_space space);
/* The first reason is kept. */
void dwarf_stack_fail(struct dwarf_stack *stack, enum value_status status);
void dwarf_stack_push(struct dwarf_stack *stack, const struct fetch *fetch);
/* `attribute` is the one that `op` came from. */
void dwarf_stack_apply(struct dwarf_stack *stack, Dwarf_Attribute *attribute, const Dwarf_Op *op);
/* The top. An empty stack is how DWARF says that a piece was optimized out. */
const struct fetch *dwarf_stack_result(const struct dwarf_stack *stack);
