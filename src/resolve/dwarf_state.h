/* The operations of a DWARF expression that look at the traced code: its registers, its frame,
 * its addresses, and what it was given on entry. */
#pragma once

#include "resolve/dwarf_stack.h"
#include "resolve/frame.h"
#include "resolve/place.h"

/* What an expression describes. */
struct subject {
    uint64_t size; /* 0 if unknown */
    bool is_parameter;
    bool is_struct;
    unsigned nesting; /* of expressions that refer to other entries */
};

struct dwarf_state {
    const struct frame *frame;
    struct dwarf_expression *expression;
    struct subject subject; /* with the size of the current piece */
    struct dwarf_stack stack;
    bool is_value; /* the top of the stack is the value, and not its address */
    bool uses_registers;
    bool uses_frame_base;
    bool uses_entry_value;
};

/* For libdw's calls on an operation. NULL in an unwind rule, which makes them fail: an attribute
 * without a unit would crash them. */
static inline Dwarf_Attribute *dwarf_state_attribute(const struct dwarf_state *state)
{
    return state->expression->from_unwind_table ? NULL : &state->expression->attribute;
}

/* Returns how many of the `count` operations it has run; 0 if the first is not one of its kind. */
size_t dwarf_state_apply(struct dwarf_state *state, const Dwarf_Op *ops, size_t count);

/* Whether `size` bytes at `address`, which the expression computed, are what it means. */
enum value_status dwarf_state_check_memory(const struct dwarf_state *state,
                                           const struct fetch *address, uint64_t size);

bool dwarf_op_loads(const Dwarf_Op *op);
bool dwarf_op_is_register(const Dwarf_Op *op, uint64_t *number);
bool dwarf_op_is_register_offset(const Dwarf_Op *op, uint64_t *number, uint64_t *offset);

/* A link-time address, or why it has no run-time one. */
const struct fetch *dwarf_link_address(const struct frame *frame, uint64_t address);
