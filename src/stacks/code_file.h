/* The file behind a mapping. It is held open from its first use, so that it can be read after it
 * has been deleted, or its container has gone. */
#pragma once

#include <elfutils/libdw.h>
#include <sys/stat.h>

#include "base/table.h"
#include "image/elf_file.h"
#include "image/symbols.h"
#include "stacks/side_band.h"

struct code_file {
    const char *path;
    struct elf_file file; /* closed if it could not be found, or is no ELF file */
    struct stat opened;
    uint32_t sought_in;       /* the last process */
    uint64_t witness_address; /* of a word of its build id, at link time; 0 without one */
    uint64_t witness;

    /* These are read when they are first needed. */
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf;
    struct symbols symbols;
    bool has_fallbacks;
    struct code_file *next;
};

/* A zeroed struct has none. */
struct code_files {
    struct arena arena;
    struct table by_identity;
    struct code_file *first;
};

void code_files_deinit(struct code_files *files);

/* NULL for a mapping of no file. `pid` may be gone. */
struct code_file *code_files_open(struct code_files *files, uint32_t pid,
                                  const struct code_mapping *mapping);

/* What is added to the file's link-time addresses. False if the file is closed, or does not fit. */
bool code_file_load_bias(const struct code_file *file, const struct code_mapping *mapping,
                         uint64_t *bias);
bool code_file_loads(const struct code_file *file, uint64_t address);

/* From .eh_frame, or else .debug_frame. NULL if there is none; the caller frees it. */
Dwarf_Frame *code_file_frame(struct code_files *files, struct code_file *file, uint64_t address);
/* Only after code_file_frame has found nothing. */
bool code_file_starts_function(const struct code_file *file, uint64_t address);
