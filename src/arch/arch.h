/* Everything that differs between processors, as one table each. The table is picked by the ELF
 * machine number at run time, so any host can resolve the files of any architecture. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/convention.h"
#include "arch/transfer.h"
#include "base/reader.h"

/* A register that a BPF program can read. */
struct arch_register {
    const char *name;          /* as tracefs spells it */
    uint16_t saved_offset;     /* in the kernel's struct pt_regs */
    bool carries_arguments;    /* in the C calling convention */
    const char *assembly_name; /* if it has another */
    const char *low_half_name;
};

/* Holds if one of the flags in `any` is set, or exactly one of the two in `differ`. */
struct flag_test {
    uint32_t any;
    uint32_t differ;
    bool negated;
};

enum {
    NO_REGISTER = UINT8_MAX
};

enum move_kind {
    MOVE_NONE,
    MOVE_COPY,  /* `value` = `base` + `offset` */
    MOVE_LOAD,  /* `value` = the memory at `base` + `offset` */
    MOVE_STORE, /* the memory at `base` + `offset` = `value` */
};

/* An effect that data flow can follow. In a store, `base` is NO_REGISTER if the address is
 * computed in another way, and `value` if what is stored is. */
struct move {
    uint8_t kind;
    uint8_t value;
    uint8_t base;
    uint8_t size;
    int32_t offset;
};

struct instruction {
    unsigned length;
    bool falls_through; /* calls are taken to return */
    bool is_jump;       /* to a fixed address; calls do not count */
    bool is_indirect_jump;
    bool is_call;
    bool is_nop;
    uint64_t jump_target;
    uint64_t call_target;       /* 0 unless it calls a fixed address */
    struct flag_test taken_if;  /* all zero if a conditional jump depends on something else */
    uint64_t written_registers; /* a bit for each DWARF number */
    uint64_t copied_registers;  /* the source of a plain move */
    bool writes_memory;
    bool pops;
    struct move moves[2];        /* in order; other written registers get unknown values */
    uint64_t consumed_registers; /* read in a way that `moves` does not show */
    /* Why a uprobe here would harm the program or miscount; NULL when it is safe. */
    const char *uprobe_hazard;
    bool may_be_refused; /* by some kernels, so that a neighbour makes a better site */
};

static inline bool instruction_is_poor_site(const struct instruction *instruction)
{
    return instruction->uprobe_hazard || instruction->may_be_refused;
}

struct arch {
    unsigned elf_machine;

    /* Registers go by their DWARF numbers. */
    const struct arch_register *registers;
    unsigned register_count;
    unsigned stack_pointer;
    unsigned frame_pointer;
    unsigned instruction_pointer;
    unsigned flags_register;
    unsigned first_float_register;
    unsigned last_float_register;
    const unsigned *argument_registers; /* for integers, in order */
    unsigned argument_register_count;

    uint64_t preserved_registers; /* by a call, a bit for each; the stack pointer is not listed */
    /* The bytes below the stack pointer that are safe to use, outside the kernel. */
    unsigned red_zone;
    /* At a function's first instruction, the frame address is the stack pointer plus this. */
    unsigned entry_frame_offset;
    /* This bit is set in kernel addresses and clear in user addresses. */
    unsigned kernel_address_bit;
    /* Kernel sites count from this symbol, which the kernel's own symbol table always has. */
    const char *kernel_anchor;

    /* Fills one slot for each parameter. */
    void (*place_parameters)(const struct abi_type *result, const struct abi_type *parameters,
                             size_t count, struct abi_slot *slots);
    /* Where a result is once the function has returned. Unknown for one that is in memory. */
    struct abi_slot (*place_result)(const struct abi_type *result);
    /* Decodes the first instruction of `code`, which is at `address`. */
    bool (*decode)(struct bytes code, uint64_t address, struct instruction *instruction);
    bool (*decode_transfer)(struct bytes code, uint64_t address, struct transfer *transfer);
    /* The first offset from `start` on whose bytes read as a direct call or an unconditional
     * jump, whether or not an instruction starts there; `code.size` if there is none. `*distance`
     * leads from that offset to the target. */
    size_t (*find_branch)(struct bytes code, size_t start, int64_t *distance);
};

/* NULL for a machine that has no table. */
const struct arch *arch_for_machine(unsigned elf_machine);
