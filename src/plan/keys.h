/* Values as keys. The kernel tells keys apart by the bytes of their record, so equal values must
 * give equal bytes. */
#pragma once

#include "plan/plan.h"

enum {
    KEY_MOST_BYTES = 8192
};

/* Like site_lay_out, but leaves no byte to chance. */
void site_lay_out_keys(struct site *site, struct arena *arena);

/* Sets the site's `key_shape` to that of the `shapes` whose records read as its own do. If there is
 * none, it is added. */
void keys_find_shape(struct site *site, struct arena *arena, const struct site ***shapes,
                     size_t *count);
