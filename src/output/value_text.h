/* One value as people read it, on one line. */
#pragma once

#include "output/format.h"

/* NAME=VALUE, or only the value if it has no name. */
void value_text_add_named(struct buffer *out, const struct printer *printer,
                          const struct value *value, const struct record *record);
/* A string loses its quotes, if it cannot be mistaken without them. */
void value_text_add_bare(struct buffer *out, const struct printer *printer,
                         const struct value *value, const struct record *record);
/* For a field of another format: without quotes or units, but still without control characters. */
void value_text_add_plain(struct buffer *out, const struct printer *printer,
                          const struct value *value, const struct record *record);
