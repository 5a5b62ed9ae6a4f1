/* Emits the code that builds a site's record, in REGISTER_RECORD, and lets go of it. */
#pragma once

#include "emit/fetch.h"

/* Builds the record and sends it. */
void emit_event(const struct site_emitter *emitter);

/* For a record that never leaves the kernel, of a site laid out by site_lay_out_keys. Its `site`
 * is `tag`. Jumps to `lost` if there is no room to build it. */
void emit_key_record(const struct site_emitter *emitter, uint32_t tag, struct label *lost);
void emit_key_release(const struct site_emitter *emitter);
