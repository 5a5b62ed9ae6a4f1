/* The function symbols of an ELF file, by address, and what a compiler's suffix on a name says. */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

struct symbol {
    const char *name;    /* without its version */
    const char *version; /* NULL if it has none */
    uint64_t address;
    uint64_t size;
    bool is_global;
    bool is_ifunc; /* the address is of code that picks an implementation */
    bool is_default_version;
    bool is_go;          /* so a dot is part of its name */
    uint8_t local_entry; /* its distance from `address`; see `struct local_entries` */
};

struct symbols {
    struct symbol *items; /* sorted by address, then by name */
    size_t count;
    uint64_t largest_size;
};

/* Adds what is new in the table of `section_type`, SHT_SYMTAB or SHT_DYNSYM, to `symbols`, which
 * starts zeroed. False if there is no such table. */
bool symbols_load(struct symbols *symbols, struct arena *arena, Elf *elf, unsigned section_type);
/* For a list that was filled by other means. Drops what is repeated. */
void symbols_sort(struct symbols *symbols);

/* The function that holds `address`, or NULL. One without a size holds only its own address.
 * Among aliases and nested symbols, one for `preferred` (which may be NULL) wins, and otherwise
 * the innermost. */
const struct symbol *symbols_containing(const struct symbols *symbols, uint64_t address,
                                        const char *preferred);

/* Looks at symbols of any type in the full table. */
bool elf_symbol_address(Elf *elf, const char *name, uint64_t *address);

/* The name of the variable that holds `address`, or NULL. `elf` may be NULL. */
const char *elf_variable_containing(Elf *elf, uint64_t address, uint64_t *offset);

/* Whether this is `function`, in any version, or a clone of it (f.isra.0), but no fragment. */
bool symbol_is_function(const struct symbol *symbol, const char *function);
/* A .part or .cold piece, which runs in the middle of a call, or the padding before a kernel
 * function. */
bool symbol_is_fragment(const struct symbol *symbol);
/* A clone may take other parameters than the source declares. */
bool symbol_is_clone(const struct symbol *symbol);
