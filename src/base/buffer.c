#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

void buffer_deinit(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_expand(struct buffer *buffer, size_t extra)
{
    buffer->capacity = 2 * (buffer->length + extra) + 64;
    buffer->data = memory_resize(buffer->data, buffer->capacity);
}

void buffer_repeat(struct buffer *buffer, char character, size_t count)
{
    memset(buffer_room(buffer, count), character, count);
    buffer->length += count;
}

static inline void add_digits(struct buffer *buffer, uint64_t number, unsigned base)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    buffer_add(buffer, digits + first, sizeof digits - first);
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t number)
{
    add_digits(buffer, number, 10);
}

void buffer_add_signed(struct buffer *buffer, int64_t number)
{
    if (number < 0)
        buffer_add_char(buffer, '-');
    buffer_add_unsigned(buffer, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void buffer_add_hex(struct buffer *buffer, uint64_t number)
{
    buffer_add_text(buffer, "0x");
    add_digits(buffer, number, 16);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list measuring;
    va_copy(measuring, arguments);
    int length = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    if (length < 0)
        return;
    vsnprintf(buffer_room(buffer, (size_t)length + 1), (size_t)length + 1, format, arguments);
    buffer->length += (size_t)length;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(struct buffer *buffer)
{
    *buffer_room(buffer, 1) = '\0';
    return buffer->data;
}
