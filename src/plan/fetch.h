/* The fetch IR: how to compute one 64-bit number at a hit, as a tree. The builders fold
 * constants, and whatever depends on an unavailable number is unavailable for the same reason. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/bits.h"
#include "bpf/record.h"
#include "plan/routine.h"

enum address_space {
    SPACE_USER,
    SPACE_BY_ADDRESS, /* kernel or user memory, whichever the address is in */
};

/* What the kernel can be asked at any hit. */
enum hit_fact {
    FACT_PID,
    FACT_TID,
    FACT_UID, /* in the low 32 bits */
    FACT_CPU,
    FACT_CGROUP,
    FACT_TASK,
    FACT_TARGET,
    FACT_COMM_START, /* the two halves of the task's name, padded with NULs */
    FACT_COMM_END,
    FACT_EVENT, /* the site's `names` */
    FACT_FUNCTION,
};

enum fetch_op {
    FETCH_UNAVAILABLE, /* status */
    FETCH_CONSTANT,    /* number */
    FETCH_REGISTER,    /* number, as DWARF counts registers */
    FETCH_LOAD_BIAS,   /* a run-time address minus its link-time address */
    FETCH_RECORD,      /* the kernel address of a tracepoint's record */
    FETCH_AT_ENTRY,    /* at a return: what `left` was at the call's entry */
    FETCH_DURATION,    /* at a return: the nanoseconds since then */
    FETCH_FACT,        /* number, an enum hit_fact */
    FETCH_PID_NUMBER,  /* of the struct pid at `left`; `number` is a union pid_layout */
    FETCH_CALL,        /* `routine`, with `left`, `right` and `condition` as far as they are set */
    FETCH_MARK,        /* the record of mark `number` under the key `left`; the site's use `bits` */
    FETCH_LOAD,        /* `bits` at the address `left` in `space`, zero-extended */
    FETCH_ZERO_EXTEND, /* the low `bits` of `left` */
    FETCH_SIGN_EXTEND,
    FETCH_BELOW,  /* `left`, which fails with `failure` unless it is below `number`, unsigned */
    FETCH_SELECT, /* `left` if `condition` is not 0, else `right`; the other is not evaluated */
    FETCH_SWITCH, /* the first of `cases` whose number is `condition`, else `right` */

    /* On `left` and `right`. */
    FETCH_ADD,
    FETCH_SUBTRACT,
    FETCH_MULTIPLY,
    FETCH_AND,
    FETCH_OR,
    FETCH_XOR,
    FETCH_SHIFT_LEFT,
    FETCH_SHIFT_RIGHT,
    FETCH_SHIFT_RIGHT_SIGNED,
    FETCH_DIVIDE, /* these four fail with STATUS_DIVISION_BY_ZERO; the signed ones round to 0 */
    FETCH_DIVIDE_SIGNED,
    FETCH_REMAINDER,
    FETCH_REMAINDER_SIGNED,

    /* Comparisons give 0 or 1, and are signed unless they say otherwise. */
    FETCH_EQUAL,
    FETCH_NOT_EQUAL,
    FETCH_LESS,
    FETCH_LESS_OR_EQUAL,
    FETCH_LESS_UNSIGNED,
    FETCH_LESS_OR_EQUAL_UNSIGNED,
};

/* This bounds a program's size. A larger tree is an unsupported location. */
enum {
    FETCH_MOST_NODES = 2048
};

struct fetch_case {
    uint64_t number;
    const struct fetch *value;
};

struct fetch {
    enum fetch_op op;
    enum value_status status;
    enum value_status failure;
    enum fetch_routine routine;
    uint64_t number;
    unsigned bits;
    enum address_space space;
    const struct fetch *condition;
    const struct fetch *left;
    const struct fetch *right;
    const struct fetch_case *cases;
    size_t case_count;
    unsigned nodes;
    unsigned
        temporaries;   /* operands that wait at once for their partner, if the deeper goes first */
    unsigned routines; /* a bit for each that it calls */
    bool reads_memory;
    bool is_from_task; /* it is computed from $task, so as an address it may be the kernel's */
    bool may_fail;     /* at a hit; a guard must not */
};

const struct fetch *fetch_unavailable(struct arena *arena, enum value_status status);
const struct fetch *fetch_constant(struct arena *arena, uint64_t number);
const struct fetch *fetch_register(struct arena *arena, unsigned number);
const struct fetch *fetch_record(struct arena *arena);
const struct fetch *fetch_at_entry(struct arena *arena, const struct fetch *value);
const struct fetch *fetch_duration(struct arena *arena);
const struct fetch *fetch_fact(struct arena *arena, enum hit_fact fact);
const struct fetch *fetch_pid_number(struct arena *arena, const struct fetch *pid, uint64_t layout);
/* `call` has all that a FETCH_CALL needs, but its `op`. */
const struct fetch *fetch_call(struct arena *arena, struct fetch call);
const struct fetch *fetch_mark(struct arena *arena, uint64_t index, unsigned use,
                               const struct fetch *key);
const struct fetch *fetch_link_address(struct arena *arena, uint64_t address);
const struct fetch *fetch_load(struct arena *arena, const struct fetch *address, unsigned size,
                               enum address_space space);
const struct fetch *fetch_extend(struct arena *arena, const struct fetch *value, unsigned bits,
                                 bool is_signed);
const struct fetch *fetch_binary(struct arena *arena, enum fetch_op op, const struct fetch *left,
                                 const struct fetch *right);
const struct fetch *fetch_with_constant(struct arena *arena, enum fetch_op op,
                                        const struct fetch *left, uint64_t right);
const struct fetch *fetch_below(struct arena *arena, const struct fetch *value, uint64_t limit,
                                enum value_status failure);
/* Either arm may be unavailable: a hit that chooses it reports its status. */
const struct fetch *fetch_select(struct arena *arena, const struct fetch *condition,
                                 const struct fetch *if_true, const struct fetch *if_false);
/* The same among many, with `key` evaluated once. Copies `cases`. */
const struct fetch *fetch_switch(struct arena *arena, const struct fetch *key,
                                 const struct fetch_case *cases, size_t count,
                                 const struct fetch *otherwise);

static inline bool fetch_op_divides(enum fetch_op op)
{
    return op >= FETCH_DIVIDE && op <= FETCH_REMAINDER_SIGNED;
}

static inline bool fetch_op_compares(enum fetch_op op)
{
    return op >= FETCH_EQUAL;
}

/* What `*offset` is added to. If no constant is, that is `address` itself. */
const struct fetch *fetch_split_offset(const struct fetch *address, uint64_t *offset);

bool fetch_equal(const struct fetch *a, const struct fetch *b);
/* Whether any part of it is unavailable for that reason. `fetch` may be NULL. */
bool fetch_has_status(const struct fetch *fetch, enum value_status status);

/* Words for people, such as "optimized out". */
const char *status_text(enum value_status status);
