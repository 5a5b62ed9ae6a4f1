/* A Go type as its calling convention and its optimiser take it apart: into numbers and pointers,
 * each of which fits a register. */
#pragma once

#include <elfutils/libdw.h>

#include "arch/convention.h"
#include "base/arena.h"

struct go_layout {
    bool is_known;
    bool needs_memory; /* it has an array of several elements, or too many parts for registers */
    bool is_string;
    uint64_t size;
    uint64_t alignment;
    struct abi_scalar *parts; /* in order; incomplete if it needs memory */
    size_t part_count;
};

/* Of a variable's or a parameter's type. */
struct go_layout go_layout_of(struct arena *arena, Dwarf_Die *variable);
