/* How far the name of a function or a file goes in a probe, and which of its characters are a
 * glob's. Those of C++, Rust and Go bring their own brackets, stars and spaces. */
#pragma once

#include "base/buffer.h"
#include "spec/cursor.h"

/* A name twice over: as people read it, and with what is literal escaped for pattern_from. */
struct name {
    struct buffer plain;
    struct buffer escaped;
};

void name_deinit(struct name *name);

/* `what` is for the message if none comes next. */
MUST_CHECK struct error *name_take(struct cursor *cursor, struct name *name, const char *what);

/* Whether a probe would read `text`, without quotes, as anything but that one name. */
bool name_needs_quotes(const char *text);

/* Up to and with the bracket that closes the one at `text`; 0 if none does. */
size_t name_bracket_length(const char *text);
/* Of "operator" and the signs behind it, as in operator+=; 0 if `text` starts otherwise. */
size_t name_operator_length(const char *text);
