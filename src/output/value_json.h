/* Values as JSON. What is wrong with any of them is gathered for the record's "errors". */
#pragma once

#include "output/format.h"

/* The caller sets the first three, and ends with value_json_finish. */
struct value_writer {
    struct buffer *out;
    const struct printer *printer;
    const struct record *record;
    struct buffer errors; /* the members of the "errors" object */
};

/* An object with a member for each. */
void value_json_add_all(struct value_writer *writer, const struct value *values, size_t count);
void value_json_add_text(struct value_writer *writer, const char *path, const char *text,
                         size_t length, bool truncated);
/* Adds `,"errors":{...}` if there are any. */
void value_json_finish(struct value_writer *writer);
