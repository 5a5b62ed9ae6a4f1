/* The relocations that the kernel applies to a module, as far as they matter to reading its DWARF,
 * its branches and its tables of patched code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct relocation {
    unsigned machine; /* e_machine */
    unsigned type;
    uint64_t target; /* the symbol's address plus the addend */
    uint64_t place;  /* the address of what is patched */
    uint64_t toc;    /* what ppc64le keeps in r2 */
};

/* False if the type is unknown, or needs more than `room` bytes. */
bool relocation_apply(const struct relocation *relocation, uint8_t *bytes, size_t room);
/* Whether it is a branch that goes to a function's local entry. */
bool relocation_enters_locally(const struct relocation *relocation);
