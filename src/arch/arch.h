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

/* A test of the register `source`, with the bits in `flip` inverted. It holds if one of the bits in
 * `any` is set, or exactly one of the two in `differ`. */
struct flag_test {
    uint64_t any;
    uint32_t differ;
    uint32_t flip;
    uint8_t source;
    bool negated;
};

enum {
    NO_REGISTER = UINT8_MAX
};

/* Sets of registers have a bit for each DWARF number below 64, and never hold the others. */
static inline uint64_t register_bit(uint64_t number)
{
    return number < 64 ? UINT64_C(1) << number : 0;
}

enum move_kind {
    MOVE_NONE,
    MOVE_COPY,  /* `value` = `base` + `offset` */
    MOVE_LOAD,  /* `value` = the memory at `base` + `offset` */
    MOVE_STORE, /* the memory at `base` + `offset` = `value` */
};

/* An effect that data flow can follow. In a store, `base` is NO_REGISTER if the address is
 * computed in another way, and `value` if what is stored is. Only registers below 32 are named. */
struct move {
    uint8_t kind;
    uint8_t value;
    uint8_t base;
    uint8_t size;
    int32_t offset;
};

struct instruction {
    unsigned length;    /* with any data that belongs to it, such as a jump table */
    bool falls_through; /* calls are taken to return */
    bool is_jump;       /* to a fixed address; calls do not count */
    bool is_indirect_jump;
    bool is_call;
    bool is_nop;
    uint64_t jump_target;       /* 0 for a conditional return */
    uint64_t call_target;       /* 0 unless it calls a fixed address */
    struct flag_test taken_if;  /* all zero if a conditional jump depends on something else */
    uint64_t written_registers; /* all of them for a call */
    uint64_t copied_registers;  /* the source of a plain move */
    bool writes_memory;
    bool pops;
    bool exposes_return_address; /* it copies the link register, and not just to save it */
    struct move moves[3];        /* in order; other written registers get unknown values */
    uint64_t consumed_registers; /* read in a way that `moves` does not show */
    /* The two halves of an atomic update. The store fails if a trap came since the load. */
    bool reserves;
    bool stores_conditionally;
    /* Why a uprobe here would harm the program or miscount; NULL when it is safe. */
    const char *uprobe_hazard;
    bool loses_result;   /* that is the hazard, and a kprobe is free of it */
    bool may_be_refused; /* by some kernels, so that a neighbour makes a better site */
    bool is_emulated; /* under a uprobe. Any other is single-stepped, at several times the cost */
    bool is_silent;   /* it cannot fault, and changes only registers */
};

static inline bool instruction_is_poor_site(const struct instruction *instruction)
{
    return instruction->uprobe_hazard || instruction->may_be_refused || instruction->reserves;
}

/* The types of dynamic relocation that fill a pointer. */
struct pointer_relocations {
    unsigned relative;
    unsigned absolute;
    unsigned got_slot;
    unsigned jump_slot;
};

/* Where a function has two entries. Calls through a pointer or from another file come to the
 * global one, which is the symbol's address and leads to the local one. Other calls skip it. */
struct local_entries {
    unsigned (*from_symbol)(unsigned st_other);
    unsigned (*from_code)(struct bytes code);
    unsigned address_register; /* holds the global entry's address there */
};

/* Go's own calling convention, ABIInternal. Results take the same registers as arguments. */
struct go_convention {
    const unsigned *registers; /* for integers, in order */
    unsigned register_count;
    unsigned float_count;
    unsigned stack_offset; /* from the frame address to the first value that is in no register */
    unsigned goroutine;    /* the register that points to the running one */
    /* The register, as a set, through which the assembler makes several instructions of one. A
     * goroutine that is preempted among those starts them again. */
    uint64_t restart_scratch;
};

struct arch {
    unsigned elf_machine;
    const char *name;
    const char *multiarch; /* the folder of its libraries, under /usr/lib */

    /* Registers go by their DWARF numbers. One that has none takes a number that is not in use. */
    const struct arch_register *registers;
    unsigned register_count;
    unsigned stack_pointer;
    unsigned frame_pointer;
    unsigned instruction_pointer;
    unsigned return_address;        /* its column in the unwind tables: the link register, if any */
    unsigned extra_unwind_register; /* a stack walk follows it, besides the three pointers */
    uint64_t return_address_mask;   /* clears a signature from one; 0 if they have none */
    /* From the frame address to where every function keeps it; 0 if there is no such place. A load
     * from there into `return_address_carrier` is only the way back. */
    int return_address_offset;
    unsigned return_address_carrier;
    /* A number in this range that `registers` does not name is a float or vector register. */
    unsigned first_float_register;
    unsigned last_float_register;
    const unsigned *argument_registers; /* for integers, in order */
    unsigned argument_register_count;
    unsigned result_address_register; /* at an entry, for a result that is built in memory */
    /* A caller extends a shorter integer to this many bits, and leaves zeros above those. */
    unsigned argument_bits;
    /* From the frame address to the first argument that is in no register. The callee fills what
     * lies between. */
    unsigned stack_arguments_offset;
    struct go_convention go;

    bool char_is_signed;
    /* 80 for the x87's format and 128 for IEEE's. 0 where there are two, which DWARF names alike.
     */
    unsigned long_double_bits;

    uint64_t preserved_registers; /* by a call; the stack pointer is not listed */
    /* The bytes below the stack pointer that are safe to use. */
    unsigned red_zone;
    unsigned kernel_red_zone;
    /* At a function's first instruction, the frame address is the stack pointer plus this. */
    unsigned entry_frame_offset;
    const struct local_entries *local_entries; /* NULL if a function has one entry */
    /* A function that profiled code calls on entry, and that keeps every argument. Or NULL. */
    const char *entry_hook;
    /* A compiler may count this many bytes after a call as a part of it. */
    unsigned call_trailer;
    unsigned instruction_alignment;
    bool has_reservations; /* see `struct instruction` */
    struct pointer_relocations relocations;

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
    /* The length of the direct call or jump of any kind that `code` starts with, or 0. It is NULL
     * where no instruction `is_silent`. */
    unsigned (*read_branch)(struct bytes code, int64_t *distance);
};

static inline uint64_t arch_code_mask(const struct arch *arch)
{
    return arch->return_address_mask ? arch->return_address_mask : UINT64_MAX;
}

/* NULL for a machine that has no table. */
const struct arch *arch_for_machine(unsigned elf_machine);
