/* Builds one line of JSON, field by field, for the records that are not printed at each hit. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

void json_begin(struct buffer *out, const char *type);
void json_end(struct buffer *out);

/* Adds a comma where one is due, and then `"key":` unless `key` is NULL, as it is in a list. */
void json_key(struct buffer *out, const char *key);
/* A NULL `text` is null. */
void json_text(struct buffer *out, const char *key, const char *text);
void json_number(struct buffer *out, const char *key, uint64_t number);
void json_flag(struct buffer *out, const char *key, bool flag);
/* `bracket` is '{' or '['. The caller adds the closing one. */
void json_open(struct buffer *out, const char *key, char bracket);
