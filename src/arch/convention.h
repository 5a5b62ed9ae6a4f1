/* The question and answer of a calling convention: types reduced to what decides how they are
 * passed, and where each parameter is at a function's first instruction. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No convention passes anything larger in registers, so larger types list no scalars. */
enum {
    ABI_LARGEST_IN_REGISTERS = 64
};

enum abi_class {
    ABI_INTEGER,
    ABI_FLOAT,
    ABI_LONG_DOUBLE,
};

struct abi_scalar {
    enum abi_class class;
    unsigned offset;
    unsigned size;
};

struct abi_type {
    bool known; /* false when DWARF does not say enough, as for many C++ classes */
    bool is_aggregate;
    uint64_t size;
    uint64_t alignment;
    struct abi_scalar *scalars;
    size_t scalar_count;
};

enum abi_slot_kind {
    ABI_SLOT_UNKNOWN,
    ABI_SLOT_REGISTERS,
    ABI_SLOT_STACK,
};

struct abi_slot {
    enum abi_slot_kind kind;
    unsigned registers[ABI_LARGEST_IN_REGISTERS / 8]; /* DWARF numbers, one for each eight bytes */
    unsigned register_count;
    unsigned
        stack_words;   /* the rest of a value that the registers ran out for, at `stack_offset` */
    bool by_reference; /* the slot holds the address of a copy */
    uint64_t stack_offset; /* from the frame address */
};
