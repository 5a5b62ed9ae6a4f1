/* Emits the code that sets a mark, and that takes one for a hit. See bpf/marks.bpf.h. */
#pragma once

#include "emit/fetch.h"

/* A hit takes a mark when it first needs it: a filter that ends early leaves it alone. */
void emit_marks_begin(const struct site_emitter *emitter);
/* Those that the filter has not taken. No jump to `no_mark` comes after this. */
void emit_marks_take(struct site_emitter *emitter);
void emit_marks_end(const struct site_emitter *emitter);

/* For a FETCH_MARK. */
void emit_mark_address(struct fetch_emitter *emitter, const struct fetch *mark);
void emit_mark_set(const struct site_emitter *emitter);
