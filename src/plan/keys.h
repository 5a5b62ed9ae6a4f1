/* Values as keys. The kernel tells keys apart by the bytes of their record, so equal values must
 * give equal bytes. */
#pragma once

#include "plan/plan.h"

enum {
    KEY_MOST_BYTES = 8192
};

/* Like site_lay_out, but leaves no byte to chance. */
void site_lay_out_keys(struct site *site, struct arena *arena);

/* Whether a record of one reads the same as a record of the other. */
bool keys_are_alike(const struct site *a, const struct site *b);
