/* Turns bytes from a traced program or a file into text that stays text: nothing in the result
 * can move a terminal's cursor, reorder a line or end a JSON string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"

/* Control characters and bytes that are not UTF-8 become \n, \x1b and the like. */
void escape_plain(struct buffer *out, const char *text, size_t length);

/* The same for a C string, such as a name from a file. */
static inline void escape_name(struct buffer *out, const char *name)
{
    escape_plain(out, name, strlen(name));
}

/* As escape_plain, inside double quotes, with quotes and backslashes escaped too. */
void escape_quoted(struct buffer *out, const char *text, size_t length);

/* A JSON string. Returns true if `text` is not UTF-8: the string then spells each stray byte,
 * and each backslash, as \xNN, so that the bytes can be recovered. */
bool escape_json(struct buffer *out, const char *text, size_t length);

/* The length of `text` without a last character that a cut left incomplete. */
size_t utf8_whole_length(const char *text, size_t length);

size_t utf8_count_characters(const char *text, size_t length);
