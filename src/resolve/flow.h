/* A function's instructions, and the ways in which control passes between them. Jump tables and
 * the kernel's patched branches are not followed: their targets show up as orphans. */
#pragma once

#include "image/image.h"

#define FLOW_NONE SIZE_MAX

struct step {
    uint64_t address;
    struct instruction instruction;
    size_t next;     /* the step that it falls through to, or FLOW_NONE */
    size_t target;   /* the step that it jumps to, or FLOW_NONE */
    bool is_padding; /* fills a gap, and never runs; or comes before a local entry */
    bool is_target;  /* of a jump that is seen */
    bool is_orphan;  /* no step is seen to lead here */
};

/* A zeroed struct is empty. */
struct flow {
    struct arena arena;
    struct step *steps; /* sorted by address */
    size_t count;
    size_t entry; /* the local one */
    bool has_indirect_jump;
};

/* Replaces what `flow` held. It is left empty if the code cannot be read or decoded. */
void flow_load(struct flow *flow, const struct image *image, Dwarf_Die *function, uint64_t entry);
/* The same for one run of code, entered at its start. */
void flow_load_range(struct flow *flow, const struct image *image, uint64_t start, uint64_t end);
void flow_deinit(struct flow *flow);

size_t flow_find(const struct flow *flow, uint64_t address);

/* Marks in `reached` the steps that control can get to from `start`, going on only from steps
 * whose entry in `region` equals `inside`. */
void flow_spread(const struct flow *flow, size_t start, const bool *region, bool inside,
                 bool *reached);
