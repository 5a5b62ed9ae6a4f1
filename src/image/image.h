/* A program, shared library, vmlinux or module, opened with all that describes it: its symbols and
 * its DWARF, which may be in a separate file. */
#pragma once

#include <elfutils/libdw.h>

#include "arch/arch.h"
#include "base/arena.h"
#include "base/error.h"
#include "image/dwarf_handle.h"
#include "image/elf_file.h"
#include "image/go_table.h"
#include "image/mini_debug.h"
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

struct image;

/* What a kernel module can refer to outside itself. It is opened only when asked for. */
struct module_host {
    void *context;
    /* NULL if the module's kernel is not at hand. `*shift`, unless that is NULL, takes the kernel's
     * addresses to the module's way of counting. */
    struct image *(*kernel)(void *context, const struct image *module, uint64_t *shift);
    /* A symbol that another loaded module exports. */
    bool (*exported)(void *context, const struct image *module, const char *name,
                     uint64_t *address);
};

struct module_source {
    const char *name;
    bool is_live; /* it is linked at the addresses of the loaded module of that name */
    struct strings debug_places;
};

struct image {
    struct arena arena; /* holds everything that is read from the image */
    const struct search_paths *paths;
    const struct arch *arch;
    struct elf_file file;
    struct elf_file debug_file;  /* closed unless the DWARF or the symbols are there */
    struct elf_file shared_file; /* from dwz -m; usually closed */
    struct mini_debug mini_debug;
    struct strings warnings;              /* debug files that were found but not used, and why */
    struct symbols symbols;               /* the functions of all the tables */
    struct symbol_table symbol_tables[3]; /* the file's two, and one from a side file */
    size_t symbol_table_count;
    struct unwound_functions *unwound;
    struct go_table go;

    Dwarf *dwarf; /* NULL if there is none */
    struct dwarf_handle own_dwarf;
    struct dwarf_handle shared_dwarf;
    struct unit_index units;
    Dwarf_CFI *eh_frame;
    const char *module;    /* NULL unless it is a kernel module */
    bool is_from_kallsyms; /* then it has symbols at their run-time addresses, and no code */
    struct btf *btf;       /* NULL if there is none */
    struct btf_functions *btf_functions; /* its index, once one was needed */
    bool is_kernel;                      /* or a module */
    bool is_running;                     /* it is known to be of the running kernel */
    bool is_from_clang;                  /* known only of the running kernel */
    struct module_host host;             /* of a module */
    bool has_real_addresses; /* of a module: those in the running kernel, and not made-up ones */
    struct known_definition *definitions; /* of structs that some unit only declares */
    struct code_facts *code_facts;        /* what src/resolve has worked out about functions */
};

/* Keeps `paths`, which may be NULL for the usual places. */
MUST_CHECK struct error *image_open(const char *path, const struct search_paths *paths,
                                    struct image **image);
/* The same for a file that is open as `fd`, and may no longer be at `path`. */
MUST_CHECK struct error *image_open_again(int fd, const char *path,
                                          const struct search_paths *paths, struct image **image);
/* Takes `file`, a kernel module, and leaves it closed. */
MUST_CHECK struct error *image_open_module(struct elf_file *file,
                                           const struct module_source *source,
                                           const struct search_paths *paths, struct image **image);
void image_destroy(struct image *image);

/* The name of the section of code that holds `address`; NULL if none does. */
const char *image_code_section(const struct image *image, uint64_t address);
/* Whether `address` is in code or data that moves with the image when it is loaded. */
bool image_loads(const struct image *image, uint64_t address);
/* Looks at symbols of any type. */
bool image_symbol_address(const struct image *image, const char *name, uint64_t *address);
/* NULL unless it is a module whose kernel is at hand. */
struct image *image_kernel_of(const struct image *image);
/* Whether `path` is, under any name, the image's file or one of the side files that are open. */
bool image_reads_file(const struct image *image, const char *path);

/* Adds the cure for an image that has no DWARF, and returns `error`. */
NEVER_NULL struct error *image_hint_no_dwarf(const struct image *image, struct error *error);
