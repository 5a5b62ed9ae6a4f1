/* What is certain about the registers and the stack before one instruction, in terms of what they
 * held at the function's entry, and how an instruction or a join of two paths changes that. */
#pragma once

#include "arch/arch.h"

enum {
    CONTENTS_REGISTERS = 32,
    CONTENTS_SLOTS = 24
};

enum known_kind {
    KNOWN_NOTHING,
    KNOWN_ENTRY,  /* the entry value of register `origin`, plus `offset` */
    KNOWN_LOADED, /* what memory held on entry, at such an address */
    KNOWN_STACK,  /* the stack pointer as step `origin` aligned or grew it, plus `offset` */
};

struct known {
    uint8_t kind;
    uint8_t size; /* only this many low bytes are known */
    uint32_t origin;
    int32_t offset;
};

struct slot {
    struct known address;
    struct known value; /* KNOWN_NOTHING if the slot is free */
    /* A callee may change its arguments on the stack, and nothing tells those from spills. */
    bool was_exposed_to_call;
};

struct contents {
    struct known registers[CONTENTS_REGISTERS];
    struct slot slots[CONTENTS_SLOTS];

    /* These hold on some path. */
    uint64_t popped_registers; /* and not written since */
    bool stack_escaped;        /* a pointer into the frame is somewhere that is not followed */
    bool memory_changed;       /* outside the frame */
};

struct contents contents_at_entry(void);
/* For code that is reached in an unknown way. */
struct contents contents_unknown(void);

/* `step` numbers the instruction. */
void contents_apply(struct contents *contents, const struct arch *arch,
                    const struct instruction *instruction, uint32_t step);
/* For an instruction that is replaced at run time. Only the stack pointer and slots stay. */
void contents_forget(struct contents *contents, const struct arch *arch);
/* Keeps in `contents` what `other` agrees with. Returns whether anything changed. */
bool contents_join(struct contents *contents, const struct arch *arch,
                   const struct contents *other);

/* A register plus an offset. */
struct known contents_address(const struct contents *contents, unsigned base, int64_t offset);

bool known_is_stack(const struct arch *arch, struct known known);
/* Whether the two differ by their offsets alone. */
bool known_same_base(struct known a, struct known b);
bool known_equal(struct known a, struct known b);
