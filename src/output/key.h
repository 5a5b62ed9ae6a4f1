/* The keys of an aggregate, as the formats tell them apart. */
#pragma once

#include "output/format.h"

/* Adds `"key":{...}`, and its "errors" if it has any. Keys with the same identity are one key to
 * the user, whatever their sites and bytes. `key` is NULL without `by`. */
void key_add_identity(struct buffer *out, const struct printer *printer, const struct site *site,
                      const struct record *key);
