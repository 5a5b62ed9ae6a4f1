/* The types and constants that an operation of a DWARF expression refers to. `attribute` is the
 * one that the operation came from. */
#pragma once

#include <elfutils/libdw.h>

#include "plan/fetch.h"

enum dwarf_number_kind {
    NUMBER_GENERIC, /* signed, except in DW_OP_mod */
    NUMBER_SIGNED,
    NUMBER_UNSIGNED,
    NUMBER_FLOAT, /* its bits can be carried, but BPF cannot compute with them */
};

/* False for anything but a number of up to 64 bits. */
bool dwarf_operand_type(Dwarf_Attribute *attribute, const Dwarf_Op *op,
                        enum dwarf_number_kind *kind, unsigned *bits);
const struct fetch *dwarf_operand_constant(struct arena *arena, Dwarf_Attribute *attribute,
                                           const Dwarf_Op *op);
