/* Picks the DWARF expression that describes a variable at one point of the code. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

#include "bpf/record.h"

/* Several source statements can share an address. gcc numbers them as views, and a parameter
 * that the first statement changes has its caller's value only in the earlier view. */
struct code_point {
    uint64_t address;
    unsigned view;
    /* A statement can give a variable a location and a new value at once. At a call, a later view
     * is taken for a parameter that is described late. At a line, it is not taken. */
    bool is_strict;
};

struct dwarf_expression {
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    bool from_list;
    bool from_unwind_table; /* then there is no attribute */
    bool starts_here;       /* the list's entry begins at the point's address */
    unsigned start_view;
};

/* `attribute` is DW_AT_location, DW_AT_frame_base or another that holds an expression. */
enum value_status location_list_select(Dwarf_Die *die, unsigned attribute, struct code_point point,
                                       struct dwarf_expression *expression);
