/* The file behind a mapping. It is held while it is in use, so that it can be read after it has
 * been deleted or overwritten, or its container has gone. */
#pragma once

#include <elfutils/libdw.h>
#include <sys/stat.h>

#include "base/table.h"
#include "image/dwarf_handle.h"
#include "image/elf_file.h"
#include "image/go_table.h"
#include "image/symbols.h"
#include "stacks/side_band.h"

/* One version of it. */
struct code_file {
    const char *path;
    struct elf_file file; /* closed if it could not be found, is no ELF file, or was released */
    int original;         /* while `file` is open */
    bool is_copy;         /* so nobody else can change `file` */
    struct stat opened;   /* zeroed until it has been found */
    uint64_t used_ns;
    uint32_t sought_in;       /* the last process that it was not found in */
    uint64_t witness_address; /* of a word that tells it from others, at link time; or 0 */
    uint64_t witness;

    /* These are read when they are first needed. */
    struct arena arena;
    Dwarf_CFI *eh_frame;
    struct go_table go;
    struct dwarf_handle debug;
    struct symbols symbols;
    bool has_fallbacks;
    struct code_file *earlier; /* version */
    struct code_file *next;
};

/* A zeroed struct has none. */
struct code_files {
    struct arena arena;
    struct table by_identity;
    struct code_file *first;
};

void code_files_deinit(struct code_files *files);

/* The file as it was at `time_ns`, or NULL if that cannot be read. `pid` may be gone. */
struct code_file *code_files_open(struct code_files *files, uint32_t pid,
                                  const struct code_mapping *mapping, uint64_t time_ns);
/* Closes those that were last opened before `time_ns`. */
void code_files_release(struct code_files *files, uint64_t time_ns);
/* False if a file that was too large to copy has been written to. */
bool code_file_is_intact(const struct code_file *file);

/* What is added to the file's link-time addresses. False if the file does not fit. */
bool code_file_load_bias(const struct code_file *file, const struct code_mapping *mapping,
                         uint64_t *bias);
bool code_file_loads(const struct code_file *file, uint64_t address);

/* From .eh_frame, or else .debug_frame. NULL if there is none; the caller frees it. */
Dwarf_Frame *code_file_frame(struct code_file *file, uint64_t address);
/* Only after code_file_frame has found nothing. */
bool code_file_starts_function(const struct code_file *file, uint64_t address);
