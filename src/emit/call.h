/* Emits a FETCH_CALL. Its routine takes where to put the number, and returns a status. */
#pragma once

#include "emit/fetch.h"

void emit_call(struct fetch_emitter *emitter, const struct fetch *call);
