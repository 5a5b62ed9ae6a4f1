/* Makes a copy of a file's debug sections that libdw can read whole. libdw 0.188 passes in silence
 * over a section that is compressed with zstd or fails to inflate, and over all but the first of
 * several with one name, which gcc writes into a .dwo file for its type units. */
#pragma once

#include "image/elf_file.h"

/* A small ELF file in memory. A zeroed struct is empty. */
struct unpacked {
    uint8_t *data;
    size_t size;
};

/* Leaves `copy` empty if libdw can read the file as it is. */
MUST_CHECK struct error *unpack_debug_sections(const struct elf_file *file, struct unpacked *copy);
void unpacked_deinit(struct unpacked *copy);
