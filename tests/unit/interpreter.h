/* Runs generated BPF without a kernel: the instructions that the assembler writes, on this
 * process's memory. Calls go to the test, and clobber r1 to r5 as real ones do. */
#pragma once

#include "emit/assembler.h"

struct interpreter {
    uint64_t attach_cookie;
    /* `arguments` are r1 to r5. */
    uint64_t (*call)(void *world, const char *routine, const uint64_t *arguments);
    void *world;
};

/* `program` has no routines linked in. Returns r0. */
uint64_t interpreter_run(const struct interpreter *interpreter, const struct assembler *program,
                         const void *context);
