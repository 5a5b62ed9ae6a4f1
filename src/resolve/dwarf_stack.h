/* The arithmetic half of DWARF's expression machine: a stack of fetches, and the operations
 * that need nothing but the stack. After a failure, the result is unavailable. */
#pragma once

#include "resolve/dwarf_operand.h"

enum {
    DWARF_STACK_DEPTH = 32
};

struct dwarf_stack_entry {
    const struct fetch *fetch;
    unsigned bits; /* 64 unless it has a type */
    enum dwarf_number_kind kind;
};

struct dwarf_stack {
    struct arena *arena;
    enum address_space space;
    struct dwarf_stack_entry entries[DWARF_STACK_DEPTH];
    size_t depth;
    enum value_status failure;

    bool from_llvm; /* which means a generic DW_OP_mod to be signed */
    /* Divides and shifts right as if generic numbers were ints, and notes that it did. */
    bool assumes_int;
    bool has_assumed_int;
};

void dwarf_stack_init(struct dwarf_stack *stack, struct arena *arena, enum address_space space);
/* The first reason is kept. */
void dwarf_stack_fail(struct dwarf_stack *stack, enum value_status status);
void dwarf_stack_push(struct dwarf_stack *stack, const struct fetch *fetch);
/* `attribute` is the one that `op` came from. Here `op` names the type of the bits in `fetch`. */
void dwarf_stack_push_typed(struct dwarf_stack *stack, const struct fetch *fetch,
                            Dwarf_Attribute *attribute, const Dwarf_Op *op);
const struct fetch *dwarf_stack_pop(struct dwarf_stack *stack);
void dwarf_stack_apply(struct dwarf_stack *stack, Dwarf_Attribute *attribute, const Dwarf_Op *op);
/* The top. An empty stack is how DWARF says that a piece was optimized out. */
const struct fetch *dwarf_stack_result(const struct dwarf_stack *stack);
