/* One place where a point is reached, in one copy of a function: its own code, a clone of it, or
 * a copy that was inlined into a caller. Each call, or run of a line, passes exactly one. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "arch/arch.h"
#include "base/arena.h"
#include "resolve/location_list.h"

enum instance_kind {
    INSTANCE_OUT_OF_LINE,
    INSTANCE_INLINED,
    INSTANCE_UNDESCRIBED, /* a symbol whose code has no DWARF; `die` may still be its prototype */
};

enum position_kind {
    POSITION_CALL,        /* where the copy is entered */
    POSITION_LINE,        /* before the line's first statement */
    POSITION_INSTRUCTION, /* where the user said, and never anywhere else */
};

/* DWARF's blocks hold instructions, and a statement's first address may hold another's. So the
 * blocks around a line are those around an instruction that is known to be from it. For a line
 * that has none, they are told from the nearest lines that do. */
struct neighbour {
    unsigned line;    /* 0 if there is no such line in the copy */
    uint64_t address; /* of one of its instructions */
};

struct position {
    enum position_kind kind;
    const char *file; /* not for a call; NULL if unknown */
    unsigned line;
    bool is_relative; /* the user counted the line from the function, not from the file */
    struct neighbour at_or_after;
    struct neighbour before;
    /* For a line without code. Of the lines up to this one, counted back from it, how far each
     * statement is indented, or 0; and whether `before` leads straight here. */
    const unsigned *indents;
    unsigned indent_count;
    bool follows_before;
};

/* An edge into an entry that cannot take the probe itself: the top of a loop, which would fire at
 * each turn, or an instruction that is unsafe to probe. The probe goes on the instruction before,
 * and fires if control is about to take the edge. */
struct approach {
    uint64_t address; /* 0 if the entry itself is probed */
    struct instruction instruction;
    bool by_jumping;
    bool is_past; /* it follows the entry instead, and `instruction` has run */
};

struct instance {
    enum instance_kind kind;
    const char *name;  /* the function's, as it was matched; NULL in code without any */
    const char *title; /* what a C++ or Rust function was asked for as, if not by that name */
    struct position position;
    struct code_point entry; /* into the position */
    struct approach approach;
    Dwarf_Die die;
    Dwarf_Die function; /* the out-of-line function that the code is in */
    uint64_t function_entry;
    /* The compiler repeated an inlined call, and DWARF does not say which of several it is. */
    bool locations_unknown;
    bool may_be_inexact; /* the compiler did not mark every way in */
    bool entry_in_loop;  /* and no approach could stand in for it */
};

struct instances {
    struct instance *items;
    size_t count;
};

static inline void instances_add(struct instances *instances, struct arena *arena,
                                 struct instance instance)
{
    instances->items = arena_grow(arena, instances->items, instances->count, sizeof instance);
    instances->items[instances->count++] = instance;
}
