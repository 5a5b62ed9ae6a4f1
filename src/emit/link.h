/* Joins a generated program with the routines that it calls. */
#pragma once

#include "emit/routines.h"

/* Makes `inlined`, which starts empty, a copy of a short program that has the routines in place of
 * their calls. Where the kernel guards returns against speculation, a call costs more than most
 * routines' work. A longer program leaves `inlined` empty. */
MUST_CHECK struct error *link_inline(const struct routines *routines,
                                     const struct assembler *program, struct assembler *inlined);

/* Appends the routines that the program calls, and no others: the verifier refuses dead code. */
MUST_CHECK struct error *link_append(const struct routines *routines, struct assembler *program);
