/* Gives a module's sections their addresses: those that the running kernel chose, or made-up ones
 * for a module that is only looked at. Code and data lie at no fixed distance from each other. */
#pragma once

#include "image/elf_file.h"

enum {
    MODULE_IMPORT_SIZE = 16
};

struct placed_section {
    const char *name;
    uint64_t address; /* 0 if it has none, as is the case for per-CPU variables */
    uint64_t size;
    uint64_t alignment;
    bool is_code;
    bool is_freed; /* once the module has started; its address is made up */
};

struct module_layout {
    struct placed_section *sections; /* all that the file marks for loading, in its order */
    size_t count;
    /* Room near the code for made-up addresses of the symbols that the module only refers to. */
    uint64_t imports;
};

/* `loaded_as` is the module's name in the running kernel, or NULL. */
MUST_CHECK struct error *module_lay_out(const struct elf_file *file, const char *loaded_as,
                                        struct arena *arena, struct module_layout *layout);
