/* Emits the code for a site's fetches: its guard, and the capture of each value into a record. */
#pragma once

#include "emit/fetch.h"

/* Jumps to `skip` if the site's guard does not hold. */
void emit_guard(const struct site_emitter *emitter, struct label *skip);

/* Always sets the value's status, and always falls through to what comes next. */
void emit_value(const struct site_emitter *emitter, const struct value *value);
/* The same for a block. */
void emit_block(const struct site_emitter *emitter, const struct block *block);
