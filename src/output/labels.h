/* Prometheus labels for one action under one key. */
#pragma once

#include "output/format.h"

/* Adds `name="text"`, behind a comma unless it is the first. */
void label_add(struct buffer *labels, const char *name, const char *text);

/* One for each part of the key, under a name that Prometheus takes and that is not in use. */
void labels_add_key(struct buffer *labels, const struct printer *printer,
                    const struct group *group);
