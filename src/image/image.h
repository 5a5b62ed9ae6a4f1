/* A program, shared library or vmlinux, opened with all that describes it: its symbols and its
 * DWARF, which may be in a separate file. */
#pragma once

#include <elfutils/libdw.h>

#include "arch/arch.h"
#include "base/arena.h"
#include "base/error.h"
#include "image/elf_file.h"
#include "image/search_paths.h"
#include "image/symbol_table.h"
#include "image/symbols.h"
#include "image/units.h"

/* The functions in .eh_frame, as symbols without names. They are read when first needed. */
struct unwound_functions {
    struct arena *arena;
    struct symbols list;
    bool is_read;
};

struct image {
    struct arena arena; /* holds everything that is read from the image */
    const struct search_paths *paths;
    const struct arch *arch;
    struct elf_file file;
    struct elf_file debug_file;           /* closed unless the DWARF is there */
    const char *rejected_debug_file;      /* one from another build */
    struct symbols symbols;               /* the functions of all the tables */
    struct symbol_table symbol_tables[4]; /* the file's two, the debug file's and MiniDebugInfo's */
    size_t symbol_table_count;
    struct unwound_functions *unwound;

    Dwarf *dwarf; /* NULL if there is none */
    struct unit_index units;
    Dwarf_CFI *eh_frame;
    struct known_definition *definitions; /* of structs that some unit only declares */
    struct code_facts *code_facts;        /* what src/resolve has worked out about functions */
};

/* Keeps `paths`. */
MUST_CHECK struct error *image_open(const char *path, const struct search_paths *paths,
                                    struct image **image);
void image_destroy(struct image *image);

/* The name of the section of code that holds `address`; NULL if none does. */
const char *image_code_section(const struct image *image, uint64_t address);
/* Whether `address` is in code or data that moves with the image when it is loaded. */
bool image_loads(const struct image *image, uint64_t address);

/* Adds the cure for an image that has no DWARF, and returns `error`. */
NEVER_NULL struct error *image_hint_no_dwarf(const struct image *image, struct error *error);
