/* The function symbols of an ELF file, by address, and what a compiler's suffix on a name says. */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

struct symbol {
    const char *name;
    uint64_t address;
    uint64_t size;
    bool is_global;
    bool is_ifunc; /* the address is of code that picks an implementation */
};

struct symbols {
    struct symbol *items; /* sorted by address */
    size_t count;
};

/* Reads the table of `section_type`, SHT_SYMTAB or SHT_DYNSYM. False if there is none. */
bool symbols_load(struct symbols *symbols, struct arena *arena, Elf *elf, unsigned section_type);

/* The function that holds `address`, or NULL. Among aliases, one for `preferred` wins. */
const struct symbol *symbols_containing(const struct symbols *symbols, uint64_t address,
                                        const char *preferred);

/* Looks at symbols of any type in the full table. */
bool elf_symbol_address(Elf *elf, const char *name, uint64_t *address);

/* Whether this is `function`, a version of it (f@V1) or a clone (f.isra.0), but no fragment. */
bool symbol_is_function(const struct symbol *symbol, const char *function);
/* A .part or .cold piece, which runs in the middle of a call. */
bool symbol_is_fragment(const struct symbol *symbol);
/* A clone may take other parameters than the source declares. */
bool symbol_is_clone(const struct symbol *symbol);
