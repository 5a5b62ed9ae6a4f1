/* The registers that a walk up a user stack keeps, for whoever reads them or writes rules. */
#pragma once

#include "arch/arch.h"
#include "bpf/unwind.h"

/* The DWARF number of a base that is a register. */
static inline unsigned unwind_base_register(const struct arch *arch, enum unwind_base base)
{
    if (base == BASE_EXTRA)
        return arch->extra_unwind_register;
    return base == BASE_STACK_POINTER ? arch->stack_pointer : arch->frame_pointer;
}
