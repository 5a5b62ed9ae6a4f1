/* libdw's view of one file, with the decompressed copy of its sections where it needs one. */
#pragma once

#include <elfutils/libdw.h>

#include "image/unpack.h"

/* A zeroed struct is closed. */
struct dwarf_handle {
    Dwarf *dwarf;
    struct unpacked copy;
    Elf *copy_elf;
    struct bytes info; /* kept because the file may be cut short by the time it is closed */
};

/* `file` must stay open. Close the handle after a failure too. */
MUST_CHECK struct error *dwarf_handle_open(struct dwarf_handle *handle,
                                           const struct elf_file *file);
void dwarf_handle_close(struct dwarf_handle *handle);
