/* A growing run of bytes. Every event is formatted through it, so the common appends are
 * inline and avoid printf. A zeroed struct is an empty buffer. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/attributes.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

void buffer_deinit(struct buffer *buffer);
void buffer_expand(struct buffer *buffer, size_t extra);

/* Returns room for `extra` bytes at the end, without counting them. */
static inline char *buffer_room(struct buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->length < extra)
        buffer_expand(buffer, extra);
    return buffer->data + buffer->length;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    memcpy(buffer_room(buffer, length), bytes, length);
    buffer->length += length;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

static inline void buffer_add_char(struct buffer *buffer, char character)
{
    buffer_add(buffer, &character, 1);
}

static inline void buffer_repeat(struct buffer *buffer, char character, size_t count)
{
    memset(buffer_room(buffer, count), character, count);
    buffer->length += count;
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t number);
void buffer_add_signed(struct buffer *buffer, int64_t number);
/* Lower case, with 0x in front. */
void buffer_add_hex(struct buffer *buffer, uint64_t number);
PRINTF_LIKE(2) void buffer_printf(struct buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buffer_vprintf(struct buffer *buffer, const char *format,
                                                          va_list arguments);

/* The contents as a C string, valid until the next change. */
NEVER_NULL const char *buffer_text(struct buffer *buffer);
