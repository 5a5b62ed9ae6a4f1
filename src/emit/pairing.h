/* Emits the code that carries values from a call's entry to its return. See bpf/calls.bpf.h. */
#pragma once

#include "emit/fetch.h"

/* Once in a program, for one of its sites that has a return probe, and before the others.
 * Sets `emitter->diverted`. */
void emit_trampoline_tracking(struct site_emitter *emitter);

/* Whether the program runs as the call returns, and not at its entry or on its way. */
bool is_end_of_call(const struct site_emitter *emitter);
/* If it does not. */
void emit_call_step(const struct site_emitter *emitter);
/* If it does, around the event. Jumps to `skip` if the return is another function's. */
void emit_call_find(const struct site_emitter *emitter, struct label *skip);
void emit_call_close(const struct site_emitter *emitter);

/* Between those two. They leave in r0 what emit_fetch and a routine for text would. */
void emit_kept_number(struct fetch_emitter *emitter, const struct fetch *fetch);
void emit_duration(struct fetch_emitter *emitter);
void emit_kept_text(struct fetch_emitter *emitter, const struct value *value);

/* emit_fetch for an address that is about to be read. One that a return has from its entry may be
 * in a goroutine's stack that has since moved. */
void emit_address(struct fetch_emitter *emitter, const struct fetch *address);

/* At the end of a call that is followed for $in, or where a jump out of it lands. */
void emit_inside_leave(const struct site_emitter *emitter);
