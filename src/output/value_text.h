/* One value as people read it, on one line. */
#pragma once

#include "output/format.h"

void value_text_add(struct buffer *out, const struct printer *printer, const struct value *value,
                    const struct record *record);
/* NAME=VALUE, or only the value if it has no name. */
void value_text_add_named(struct buffer *out, const struct printer *printer,
                          const struct value *value, const struct record *record);
