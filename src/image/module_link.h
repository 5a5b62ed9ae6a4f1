/* Does to a copy of a .ko file what the kernel's loader does, so that its symbols, DWARF and code
 * read like those of a linked program. Sections keep their offsets in the file. */
#pragma once

#include "image/module_layout.h"

/* Replaces `file` with the linked copy. Its debug file takes the same layout. */
MUST_CHECK struct error *module_link(struct elf_file *file, const struct module_layout *layout,
                                     bool is_debug_file);
