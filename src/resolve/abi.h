/* Reduces a function's types to what a calling convention looks at, and asks the convention. */
#pragma once

#include "arch/convention.h"
#include "resolve/scope.h"

/* `types` and `slots` have an item for each parameter. */
struct abi_call {
    struct abi_type result;
    struct abi_type *types;
    struct abi_slot *slots;
};

struct abi_type abi_type_of(struct arena *arena, struct type *type);
/* `slot` is not unknown, and `frame` is where it holds. */
struct place abi_place_of_slot(const struct frame *frame, const struct abi_slot *slot);

/* These are for a scope that is described. */
struct abi_call abi_call_of(const struct scope *scope);
/* Whether the code at `symbol` may take other parameters than it declares, with no sign of it.
 * It needs DWARF. */
bool abi_may_be_rewritten(const struct scope *scope, const struct symbol *symbol);
