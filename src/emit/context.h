/* Emits the code that reads what the kernel hands to a program, which depends on how the program is
 * attached. Each leaves its number in r0. */
#pragma once

#include "emit/fetch.h"

void emit_register(const struct site_emitter *emitter, uint64_t number);
void emit_load_bias(const struct site_emitter *emitter);
void emit_first_site_id(struct assembler *assembler);
