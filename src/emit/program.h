/* Emits the BPF program for one instruction of the traced code. It names no address of its own,
 * so sites that capture the same things get the same program. */
#pragma once

#include "emit/context.h"

/* `sites` share an address, and send their events in this order. The attach cookie is the id of
 * the first; the others follow on. The routines still have to be linked in. */
void emit_program(struct assembler *assembler, const struct site *const *sites, size_t count,
                  const struct program_context *context);
