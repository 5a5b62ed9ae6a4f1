/* MiniDebugInfo: a small ELF file with the symbols that strip removed, which Fedora and Android
 * keep in the section .gnu_debugdata, compressed with xz. */
#pragma once

#include "base/buffer.h"
#include "image/elf_file.h"

/* A zeroed struct is closed. */
struct mini_debug {
    struct buffer bytes;
    Elf *elf; /* NULL if there is none */
};

/* Close it after a failure too. */
MUST_CHECK struct error *mini_debug_open(struct mini_debug *mini, const struct elf_file *program);
void mini_debug_close(struct mini_debug *mini);
