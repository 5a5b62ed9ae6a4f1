/* One way into a function. Each source-level call passes through exactly one instance: the
 * function's own code, a clone of it, or a copy that was inlined into a caller. */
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

/* An edge into an entry that cannot take the probe itself: the top of a loop, which would fire at
 * each turn, or an instruction that is unsafe to probe. The probe goes on the instruction before,
 * and fires if control is about to take the edge. */
struct approach {
    uint64_t address; /* 0 if the entry itself is probed */
    struct instruction instruction;
    bool by_jumping;
};

struct instance {
    enum instance_kind kind;
    struct code_point entry;
    struct approach approach;
    Dwarf_Die die;
    Dwarf_Die function; /* the out-of-line function that the code is in */
    uint64_t function_entry;
    /* The compiler repeated an inlined call, and DWARF does not say which of several it is. */
    bool locations_unknown;
    bool may_be_inexact; /* the compiler did not mark every way into this copy */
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
