/* The table of functions that Go's runtime keeps for its own tracebacks, which stripping leaves in
 * place. It says which code is Go's, what it is called, and how large its frames are. */
#pragma once

#include "image/elf_file.h"
#include "image/symbols.h"

/* A zeroed struct has no functions. */
struct go_table {
    uint64_t text; /* what their addresses count from */
    size_t count;
    struct bytes functions;
    struct bytes names;
    struct bytes values; /* lists of numbers that change along a function */
    uint8_t quantum;     /* the unit of those lists' lengths */
    uint8_t kind_offset;
    uint8_t wrapper_kind;
};

struct go_function {
    const char *name;
    uint64_t start;
    uint64_t end;
    uint32_t argument_size; /* what callers set aside: for the stack's share, and for spilling */
    uint32_t frame_sizes;   /* in `values` */
    bool recovers;          /* the runtime may resume it after a panic */
    bool is_assembly;
    bool is_wrapper; /* the compiler made it, to pass a call on */
    bool is_outermost;
    bool switches_stacks;
};

/* Whether Go's linker had a hand in it, whether or not its table can be read. */
bool elf_has_go(Elf *elf);

/* Empty unless the file is from Go 1.18 or later. It points into `file`. */
struct go_table go_table_of(const struct elf_file *file);

/* False if `address` is not in Go code. */
bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function);
/* How far the function has moved the stack pointer by `address`. Negative if that is unknown. */
int32_t go_frame_size(const struct go_table *table, const struct go_function *function,
                      uint64_t address);

/* Adds the functions that have no symbol, or only one with the linker's suffix for ABI0. */
void go_table_add_symbols(const struct go_table *table, struct arena *arena,
                          struct symbols *symbols);
/* Whether a symbol at `start` has that suffix. */
bool go_symbol_is_abi0(const struct symbols *symbols, uint64_t start);
