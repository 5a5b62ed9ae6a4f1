/* The USDT markers of a file, from the notes that <sys/sdt.h> and its like leave in .note.stapsdt.
 * Each note is one site: a nop, and where the marker's arguments are when it is reached. */
#pragma once

#include "image/elf_file.h"

struct marker_note {
    const char *name;     /* PROVIDER:NAME, in characters that are safe to print */
    uint64_t address;     /* at link time; nothing says that code is there */
    uint64_t semaphore;   /* likewise; 0 without one */
    const char *operands; /* as the compiler wrote them */
    /* A linker that merges identical functions leaves several notes on one instruction. */
    const char *twin;       /* the name of another marker there, or NULL */
    bool operands_disagree; /* among this marker's notes there */
};

struct marker_notes {
    struct marker_note *items; /* by name, then by address */
    size_t count;
    bool is_damaged; /* so some may be missing */
};

/* Leaves out the sites in code that the linker discarded. `file` may be closed. */
struct marker_notes marker_notes_read(const struct elf_file *file, struct arena *arena);
